package schedule

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"harness/internal/dataset"
	"harness/internal/modeling/compare"
	"harness/internal/record"
	"harness/internal/results"
)

var (
	sides      = dataset.Parameter{Name: "side", Levels: []dataset.Value{dataset.Category("a"), dataset.Category("b")}}
	untilKnown = record.Repeats{Min: compare.MinPairs, Max: 100, Precision: 0.05}
)

// comparing runs a campaign to its end. A value below zero is a run that failed.
func comparing(space dataset.Space, seed uint64, repeats record.Repeats, measure func(dataset.Config) float64) (made []dataset.Config, last Decision, err error) {
	s := New(Spec{
		Space: space, Configs: space.Configs(), Strategy: record.Compare, Seed: seed, By: sides.Name,
		Comparing: compare.Options{Direction: dataset.Higher, Threshold: compare.DefaultThreshold},
	})
	done := results.New(results.Rules{Metric: "speed", Repeats: repeats, Cores: 1})
	for {
		if last, err = s.Next(done, &Pending{}, ""); last.Trial == nil {
			return made, last, err
		}
		run := record.Run{Config: last.Trial.Config, Seed: last.Trial.Seed, Metrics: map[string]float64{"speed": measure(last.Trial.Config)}}
		if run.Metrics["speed"] < 0 {
			run.Fault = &record.Fault{Kind: record.Crashed}
		}
		done.Add(run)
		made = append(made, run.Config)
	}
}

func isSecond(config dataset.Config) bool { return config[sides.Name] == sides.Levels[1] }

// noisyHost has 10% of noise in each run, and wanders by a drift from one run to the next.
func noisyHost(seed uint64, change, drift float64) func(dataset.Config) float64 {
	random, level := rand.New(rand.NewPCG(seed, 1)), 100.0
	return func(config dataset.Config) float64 {
		level *= math.Exp(drift * (random.NormFloat64() - 0.2))
		if isSecond(config) {
			return level * change * (1 + 0.1*random.NormFloat64())
		}
		return level * (1 + 0.1*random.NormFloat64())
	}
}

// fixedPairs is the size of a paired t-test of some power, for a change in deviations of a pair (Guenther, 1981).
func fixedPairs(power, change float64) float64 {
	z := distuv.UnitNormal.Quantile(0.975)
	return math.Ceil(math.Pow((z+distuv.UnitNormal.Quantile(power))/change, 2) + z*z/2)
}

func TestSequentialComparisonIsTrueAndQuick(t *testing.T) {
	for _, c := range []struct {
		change, drift float64
		tries         uint64
	}{{1, 0, 400}, {1, 0.03, 400}, {1.15, 0, 2000}, {1.15, 0.03, 2000}} {
		verdicts, covered, pairs, tries := map[record.Verdict]float64{}, 0.0, 0.0, float64(c.tries)
		for seed := range c.tries {
			made, last, err := comparing(dataset.Space{sides}, seed, untilKnown, noisyHost(seed, c.change, c.drift))
			if err != nil {
				t.Fatal(err)
			}
			found := last.Findings[0]
			verdicts[found.Verdict]++
			if pairs += float64(len(made)) / 2 / tries; *found.Low <= c.change && c.change <= *found.High {
				covered += 1 / tries
			}
		}
		t.Logf("%+v: %v after %.1f pairs, and the last interval covers %.1f%%", c, verdicts, pairs, 100*covered)
		if covered < 0.93 || c.change == 1 && verdicts[record.Better]+verdicts[record.Worse] > 0.05*tries {
			t.Fail()
		}
		if c.change == 1 {
			continue
		}
		// One more try is counted as a miss, as no fixed design finds a change every time.
		power := verdicts[record.Better] / (tries + 1)
		fixed := fixedPairs(power, math.Log(c.change)/math.Sqrt(2*0.1*0.1+c.drift*c.drift))
		if t.Logf("a fixed design of that power takes %v pairs", fixed); power < 0.9 || pairs > 0.6*fixed {
			t.Fail()
		}
	}
}

func TestPairsAreAdjacentAndShuffled(t *testing.T) {
	sizes := dataset.Parameter{Name: "size", Levels: []dataset.Value{dataset.Number(1), dataset.Number(2), dataset.Number(3)}}
	made, last, err := comparing(dataset.Space{sides, sizes}, 1, record.Repeats{Min: 20, Max: 20}, noisyHost(1, 2, 0))
	if err != nil || len(made) != 120 || last.Stop != record.VerdictReached {
		t.Fatalf("%d runs, %+v, %v", len(made), last, err)
	}
	secondFirst := 0
	for i := 0; i < len(made); i += 2 {
		if made[i]["size"] != made[i+1]["size"] || isSecond(made[i]) == isSecond(made[i+1]) {
			t.Errorf("%v is followed by %v", made[i], made[i+1])
		}
		if isSecond(made[i]) {
			secondFirst++
		}
	}
	if secondFirst < 15 || secondFirst > 45 {
		t.Errorf("the second level leads %d of 60 pairs", secondFirst)
	}
}

func TestALevelThatAlwaysFailsEndsTheComparison(t *testing.T) {
	made, _, err := comparing(dataset.Space{sides}, 1, untilKnown, noisyHost(1, -1, 0))
	if err == nil || !strings.Contains(err.Error(), "no pair") || len(made) > 2*results.MaxFaults {
		t.Errorf("%d runs, %v", len(made), err)
	}
}
