package compare

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"harness/internal/dataset"
	"harness/internal/modeling/study"
	"harness/internal/record"
)

var higher = Options{Direction: dataset.Higher, Threshold: DefaultThreshold}

func at(x float64) dataset.Config { return dataset.Config{"x": dataset.Number(x)} }

// measured has so many noisy runs at each level of x.
func measured(name string, random *rand.Rand, runs int, noise float64, truth func(x float64) float64, levels ...float64) Side {
	data := dataset.Dataset{Name: name, Params: []string{"x"}, Metric: "speed"}
	for _, x := range levels {
		values := make([]float64, runs)
		for i := range values {
			values[i] = truth(x) * (1 + noise*random.NormFloat64())
		}
		data.Samples = append(data.Samples, dataset.Summarize(at(x), values))
	}
	return Side{Data: study.Data{Target: data}}
}

func times(factor float64) func(float64) float64 {
	return func(x float64) float64 { return factor * 100 * x }
}

func mustCompare(t *testing.T, a, b Side, options Options) Result {
	t.Helper()
	result, err := Datasets(a, b, options)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := json.Marshal(result); err != nil {
		t.Fatal(err)
	}
	return result
}

func holds(c record.Contrast, ratio float64) bool {
	return c.Low != nil && *c.Low <= ratio && ratio <= *c.High
}

func TestVerdictFollowsTheThresholdAndTheDirection(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, c := range []struct {
		factor, noise float64
		direction     dataset.Direction
		want          record.Verdict
	}{
		{1.2, 0.01, dataset.Higher, record.Better}, {1.2, 0.01, dataset.Lower, record.Worse}, {0.8, 0.01, dataset.Higher, record.Worse},
		{1.02, 0.001, dataset.Higher, record.Same}, {1, 0, dataset.Lower, record.Same}, {1.02, 0.3, dataset.Higher, record.Unclear},
	} {
		a, b := measured("a", random, 5, c.noise, times(1), 1, 2), measured("b", random, 5, c.noise, times(c.factor), 2, 1)
		if got := mustCompare(t, a, b, Options{c.direction, 0.05}); got.Verdict != c.want || len(got.Rows) != 2 || math.Abs(got.Ratio/c.factor-1) > 2*c.noise {
			t.Errorf("%+v: %v", c, got.Finding)
		}
	}
}

func TestIntervalsCoverAndManyRowsRaiseNoFalseVerdict(t *testing.T) {
	const tries = 2000
	for _, runs := range []int{1, 3, 10} {
		random := rand.New(rand.NewPCG(2, uint64(runs)))
		var covered, rowsCovered, alarms float64
		for range tries {
			levels := []float64{1, 2, 3, 4, 5, 6, 7, 8}
			got := mustCompare(t, measured("a", random, runs, 0.1, times(1), levels...), measured("b", random, runs, 0.1, times(1), levels...), Options{Direction: dataset.Higher})
			if holds(got.Contrast, 1) {
				covered++
			}
			if holds(got.Rows[0].Contrast, 1) {
				rowsCovered++
			}
			if got.Count(record.Better)+got.Count(record.Worse) > 0 {
				alarms++
			}
		}
		covered, rowsCovered, alarms = covered/tries, rowsCovered/tries, alarms/tries
		t.Logf("%d runs a sample: the interval covers %.1f%%, a row's %.1f%%, and some row has a false verdict in %.1f%%", runs, 100*covered, 100*rowsCovered, 100*alarms)
		if covered < 0.93 || covered > 0.97 || runs > 1 && (rowsCovered < 0.93 || rowsCovered > 0.97) || runs == 1 && rowsCovered > 0 || alarms > 0.05 {
			t.Fail()
		}
	}
}

func TestModelsStandInWhereOneSideHasNoSample(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	a, b := measured("a", random, 3, 0.01, times(1), 1, 2, 4, 6, 8, 10, 12), measured("b", random, 3, 0.01, times(2), 1, 3, 5, 7, 9, 11, 40)
	got := mustCompare(t, a, b, higher)
	said := strings.Join(got.Warnings, "\n")
	if got.Verdict != record.Better || !holds(got.Contrast, 2) || len(got.Rows) != 12 || got.Rows[0].Predicted || !got.Rows[1].Predicted ||
		!strings.Contains(said, "11 of 12 configurations were not measured on both sides") || !strings.Contains(said, "such as x=40") || !strings.Contains(said, "not interleaved") {
		t.Errorf("%v in %d rows\n%s", got.Finding, len(got.Rows), said)
	}
}

func with(side Side, name string, level dataset.Value) Side {
	side.Data.Target.Params = append(slices.Clone(side.Data.Target.Params), name)
	for _, sample := range side.Data.Target.Samples {
		sample.Config[name] = level
	}
	return side
}

func TestWhatDiffersIsListed(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	side := func(machine, kernel, flush string) Side {
		s := with(measured(machine, random, 3, 0.01, times(1), 1, 2), "machine", dataset.Category(machine))
		s.Origin.Environment = &record.Environment{
			Host: record.Host{Kernel: kernel}, Settings: map[string]string{"flush": flush, "datadir": "/" + machine, "server_uuid": machine, machine: "its own"},
		}
		return s
	}
	got := mustCompare(t, side("old", "6.1", "1"), side("new", "6.12", "2"), higher)
	if want := "[{machine old new} {kernel 6.1 6.12} {server.flush 1 2}]"; fmt.Sprint(got.Differences) != want || len(got.Rows) != 2 {
		t.Errorf("%v in %d rows", got.Differences, len(got.Rows))
	}
}

func TestEachLevelIsComparedWithTheFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 0))
	var all Side
	for i, name := range []string{"slow", "fast", "crawl"} {
		level := with(measured("all", random, 4, 0.01, times([]float64{1, 3, 0.5}[i]), 1, 2), "tool", dataset.Category(name))
		level.Data.Target.Samples = append(all.Data.Target.Samples, level.Data.Target.Samples...)
		all = level
	}
	got, err := Levels(all, "Tool", higher)
	if err != nil || got.A != "tool=slow" || got.Verdict != record.Better || !holds(got.Contrast, 3) || len(got.Further) != 1 || got.Further[0].Verdict != record.Worse {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestWhatCannotBeComparedIsRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 0))
	sound := func(levels ...float64) Side { return measured("b", random, 3, 0.01, times(1), levels...) }
	other := sound(1, 2)
	other.Data.Target.Metric = "size"
	wider := with(sound(1, 2), "y", dataset.Number(1))
	wider.Data.Target.Samples[0].Config["y"] = dataset.Number(2)
	for want, b := range map[string]Side{
		"speed is 0 at x=1": measured("b", random, 3, 0, times(0), 1, 2), "share no configuration": sound(5, 6),
		`b measures "size"`: other, `b varies "y"`: wider, "b has no sample": sound(),
	} {
		if _, err := Datasets(sound(1, 2), b, higher); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v, not %s", err, want)
		}
	}
}

func TestFourPairsThatAgreeByLuckGiveNoVerdict(t *testing.T) {
	options := Options{Direction: dataset.Higher, Threshold: DefaultThreshold}
	slight := []float64{-0.05, -0.06, -0.055, -0.057}
	for _, c := range []struct {
		changes []float64
		want    record.Verdict
	}{{slight, record.Unclear}, {append(slight, -0.056), record.Worse}, {[]float64{-0.15, -0.16, -0.155, -0.157}, record.Worse}} {
		if got := sequential(c.changes).contrast(options, 1); got.Verdict != c.want {
			t.Errorf("%v is %s", c.changes, got.Verdict)
		}
	}
}

// The likelihood ratio does not depend on the noise's size, so one simulation serves for every workload.
func TestSequentialIntervalHoldsAtEveryLook(t *testing.T) {
	const tries = 3000
	margins := make([]float64, MaxPairs+1)
	for n := 2; n <= MaxPairs; n++ {
		margins[n] = sequentialMargin(n, 1)
	}
	random, missed := rand.New(rand.NewPCG(7, 0)), 0
	for range tries {
		var sum, squares float64
		for n := 1.0; n <= MaxPairs; n++ {
			x := random.NormFloat64()
			sum, squares = sum+x, squares+x*x
			if n > 1 && math.Abs(sum/n) > margins[int(n)]*math.Sqrt((squares-sum*sum/n)/(n-1)) {
				missed++
				break
			}
		}
	}
	t.Logf("it misses at some look in %.1f%%", 100*float64(missed)/tries)
	if missed > falseRate*tries || !math.IsInf(margins[MinPairs-1], 1) || math.IsInf(margins[MinPairs], 1) {
		t.Errorf("%d of %d missed, and the first margins are %v", missed, tries, margins[:MinPairs+1])
	}
}
