package report

import (
	"context"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"harness/internal/dataset"
	"harness/internal/hosttest"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/regress"
	"harness/internal/modeling/sampling"
	"harness/internal/modeling/study"
	"harness/internal/record"
	"harness/internal/report/chart"
	"harness/internal/results"
)

var tags = regexp.MustCompile(`(<[^>]*>|\s)+`)

// says checks the words of a report's header.
func says(t *testing.T, in Input, wants ...string) {
	t.Helper()
	_, header, _ := strings.Cut(render(t, in), "<header>")
	header, _, _ = strings.Cut(header, "</header>")
	header = tags.ReplaceAllString(header, " ")
	for _, want := range wants {
		if !strings.Contains(header, want) {
			t.Errorf("the header lacks %q: %s", want, header)
		}
	}
}

func TestTheAnswer(t *testing.T) {
	t.Parallel()
	in := troubled(t)
	in.Brief = true
	in.Recipe = study.Recipe{TargetError: 0.9}
	status := &in.Campaign.Status
	status.Warnings = []string{"some runs were not steady"}
	// 13 configurations took 9,750 s, so 385 would take 288,750 s.
	says(t, in, "12 measured, 1 failed and 372 predicted", "target 90% met", "12 of 385",
		"2 h 43 min 37 runs, 2 rejected", "Time saved 3 d 6 h the full grid would take about 3 d 8 h", "some runs were not steady")
	in.Recipe.TargetError = 0.01
	says(t, in, "target 1% not met likely")
	status.State = record.Running
	says(t, in, "target 1%: not yet", "The full grid 3 d 8 h", "not its final result")
	in.Target.Samples, in.Campaign.Runs = nil, nil
	says(t, in, "There is no sample yet", "Estimated error unknown")
}

func TestTheErrorIsTheOneThatNextGives(t *testing.T) {
	t.Parallel()
	in := Input{Data: study.Data{Target: published(t, "live/fio-mapped"), Legacy: []dataset.Dataset{published(t, "live/fio-legacy")}}, Recipe: study.Recipe{Seed: 3}, Brief: true}
	in.Space = in.Legacy[0].Configs()
	advice, err := sampling.Next(modeling.Problem{Params: in.Target.Params, Space: in.Space, Legacy: in.Legacy, Samples: in.Target.Samples, Seed: 3}, sampling.Request{})
	hosttest.Must(t, err)
	says(t, in, "Estimated error "+chart.Percent(float64(advice.Estimate.High)), "11 of 18")
}

func TestAFailedConfigurationIsNoPartOfTheNoise(t *testing.T) {
	t.Parallel()
	in := Input{Data: study.Data{Target: dataset.Dataset{Params: []string{"memory"}, Metric: "seconds"}}, Brief: true}
	for i, mean := range []float64{100.42, 99.96, 99.51} {
		in.Target.Samples = append(in.Target.Samples, dataset.Sample{Config: dataset.Config{"memory": dataset.Number(float64(int(128) << i))}, Mean: mean, StdErr: 0.01, Runs: 5})
	}
	in.Campaign = pretend(in.Target, 1)
	in.Space = []dataset.Config{{"memory": dataset.Number(64)}}
	in.Failed = in.Space
	in.Campaign.Runs = append(in.Campaign.Runs, results.JudgedRun{Number: 4, Verdict: results.Verdict{Status: results.Failed}, Run: record.Run{Config: in.Space[0]}})
	in.Recipe.TargetError = 0.005
	says(t, in, "target 0.5% met the noise of the measurements", "Highest seconds 100.42")
}

// grid is a campaign on two levels each of cpu and io, where each sample has three runs. It gave up the configurations that have no mean.
func grid(ci95 float64, means ...float64) Input {
	two := []dataset.Value{dataset.Number(1), dataset.Number(2)}
	space := dataset.Space{{Name: "cpu", Levels: two}, {Name: "io", Levels: two}}
	in := Input{Brief: true}
	in.Space, in.Target = space.Configs(), dataset.Dataset{Params: space.Names(), Metric: "tpmC"}
	for i, mean := range means {
		in.Target.Samples = append(in.Target.Samples, dataset.Sample{Config: in.Space[i], Mean: mean, StdErr: ci95 * mean / 4.303, Runs: 3})
	}
	in.Campaign = pretend(in.Target, 3)
	in.Failed = in.Space[len(means):]
	for _, config := range in.Failed {
		in.Campaign.Runs = append(in.Campaign.Runs, results.JudgedRun{
			Number: len(in.Campaign.Runs) + 1, Verdict: results.Verdict{Status: results.Unsteady, Reason: "it never settled"}, Run: record.Run{Config: config},
		})
	}
	return in
}

func TestAFailedCornerLeavesTheRanking(t *testing.T) {
	t.Parallel()
	in := grid(0.01, 1000, 1100, 2000)
	says(t, in, "cpu matters most: going from 1 to 2 cores raises tpmC by 1,000 ± ")
	if document := tags.ReplaceAllString(render(t, in), " "); !strings.Contains(document, "What moves tpmC") || !strings.Contains(document, "unsteady it never settled") {
		t.Error("the ranking or the rejected run is missing")
	}
}

func TestTheHighestIsNamedOnlyIfItStandsOut(t *testing.T) {
	t.Parallel()
	says(t, grid(0.2, 4000, 5000, 9167, 9443), "no clear winner 2 configurations are too close to tell apart")
	says(t, grid(0.01, 4000, 5000, 9167, 9443), "Highest tpmC 9,443 measured at cpu 2 cores, io 2 MiB/s")
	says(t, grid(0.2, 4000, 5000, 5100, 6000), "No parameter clearly matters most")
}

func TestNoErrorLeadsThatIsBelowTheNoise(t *testing.T) {
	t.Parallel()
	in := grid(0.2, 4000, 5000, 9167, 9443)
	says(t, in, "all measured. Noise of the samples ±20.0% the median 95% interval; they run from ±20.0% to ±20.0% Samples")
	in.Recipe.TargetError = 0.5
	says(t, in, "to ±20.0% Estimated error", "target 50% met")
}

func TestFiguresThatRestOnUnsteadyRunsAreMarked(t *testing.T) {
	t.Parallel()
	in := grid(0.01, 4000, 5000, 9167, 9443)
	in.Target.Samples[3].Unsteady = 2
	says(t, in, "1 of 4 samples rest on unsteady runs")
	if document := tags.ReplaceAllString(render(t, in), " "); !strings.Contains(document, "runs unsteady runs") || !strings.Contains(document, " 3 2 read limit") {
		t.Error("the table of samples does not count the unsteady runs")
	}
}

func TestAHostThatCannotBePacked(t *testing.T) {
	t.Parallel()
	in := grid(0.01, 1000, 1100, 2000)
	host := &sampling.PackingGoal{Tenants: 3, Capacity: []packing.Resource{{Name: "cpu", Amount: 2}}, Direction: dataset.Higher}
	in.Brief, in.Recipe = false, study.Recipe{Technique: study.Ensemble, Packing: host}
	if !strings.Contains(render(t, in), "host cannot be packed") {
		t.Error("the report does not say that the campaign's host cannot be packed")
	}
	in.Host = host
	if Write(t.Context(), io.Discard, in) == nil {
		t.Error("a host that was asked for cannot be packed, and that is no error")
	}
}

func TestTheSameInputGivesTheSameReport(t *testing.T) {
	t.Parallel()
	in := troubled(t)
	if first, second := render(t, in), render(t, in); first != second {
		t.Error("the same input gave two reports")
	}
}

func TestAnInterruptedReportIsNotWritten(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var document strings.Builder
	if err := Write(ctx, &document, troubled(t)); !errors.Is(err, context.Canceled) || document.Len() > 0 {
		t.Errorf("got %v and %d bytes", err, document.Len())
	}
}

func TestALongCampaignFitsInTenMegabytes(t *testing.T) {
	t.Parallel()
	in := Input{Data: study.Data{Target: published(t, "tables/platform3"), Legacy: []dataset.Dataset{published(t, "tables/platform1")}}, Recipe: straight()}
	in.Campaign = pretend(in.Target, 30)
	for i := 0; i < len(in.Campaign.Runs); i += 29 {
		in.Campaign.Runs[i].Verdict = results.Verdict{Status: results.Outlier, Reason: "tpmC " + whole(i) + " is 3.4 deviations from the mean of the other runs"}
	}
	document := render(t, in)
	t.Logf("%d runs take %d bytes", len(in.Campaign.Runs), len(document))
	if len(document) >= 10e6 {
		t.Error("that is too large")
	}
	if whole, traced := strings.Count(document, `"s":1,`), strings.Count(document, `"l":["`); whole != 399 || traced != 385*30 {
		t.Errorf("%d runs have traces, and %d have them by the second", traced, whole)
	}
}

func TestOddDataIsDrawn(t *testing.T) {
	t.Parallel()
	number := rapid.SampledFrom([]float64{0, 0, 1, 1, -5, 0.25, 1.0000001, 300, 1e-30, 1e30})
	levels := rapid.OneOf(
		rapid.SliceOfNDistinct(rapid.Map(number, dataset.Number), 1, 3, rapid.ID),
		rapid.SliceOfNDistinct(rapid.Map(rapid.String(), dataset.Category), 1, 2, rapid.ID),
		rapid.Just([]dataset.Value{dataset.Bool(false), dataset.Bool(true)}))
	rapid.Check(t, func(t *rapid.T) {
		space := dataset.Space{{Name: "a", Levels: levels.Draw(t, "a")}, {Name: "io", Levels: levels.Draw(t, "io")}}[:rapid.IntRange(1, 2).Draw(t, "parameters")]
		in := Input{Data: study.Data{Target: dataset.Dataset{Params: space.Names(), Metric: "y"}, Space: space.Configs(), Legacy: make([]dataset.Dataset, 1)}}
		in.Recipe = study.Recipe{Technique: study.Direct, Method: regress.Linear}
		for _, config := range in.Space {
			for _, data := range []*dataset.Dataset{&in.Target, &in.Legacy[0]} {
				if rapid.IntRange(0, 3).Draw(t, "sampled") > 0 {
					data.Samples = append(data.Samples, dataset.Sample{Config: config, Mean: number.Draw(t, "mean")})
				}
			}
		}
		if len(in.Target.Samples) == 1 {
			in.Recipe = study.Recipe{} // A line needs two samples.
		}
		var document strings.Builder
		if err := Write(t.Context(), &document, in); err != nil {
			t.Fatal(err)
		}
		for _, bad := range []string{"NaN", "+Inf", "-Inf", "%!"} {
			if at := strings.Index(document.String(), bad); at >= 0 && !strings.Contains(new(speller).describe(space.Names(), in.Space[0])+new(speller).describe(space.Names(), in.Space[len(in.Space)-1]), bad) {
				t.Fatalf("it has %s", document.String()[max(0, at-100):at+20])
			}
		}
	})
}

func TestLevelsThatDoubleGetALogScale(t *testing.T) {
	for text, want := range map[string]bool{"1 2 4": true, "1 2 4 8 16 32 48": true, "0.05 0.1 0.25 0.5 1": true, "1 2 3 4": false, "10 20 30 40 50 60 70 80 90": false, "0 1 2 4 8": false, "1 64": false} {
		var param dataset.Parameter
		for level := range strings.FieldsSeq(text) {
			var value dataset.Value
			hosttest.Must(t, value.UnmarshalJSON([]byte(level)))
			param.Levels = append(param.Levels, value)
		}
		if axis, _ := new(speller).levelAxis(param); axis.Log != want {
			t.Errorf("the scale of %s is logarithmic: %v", text, axis.Log)
		}
	}
}

func TestLatencyIsDrawnAgainstLoad(t *testing.T) {
	at := func(rate float64) dataset.Config { return dataset.Config{dataset.ArrivalRate: dataset.Number(rate)} }
	in := Input{Load: &Load{Metric: "latency_p95_ms", Objective: &modeling.ServiceLevel{Direction: dataset.Lower, Value: 50}}}
	in.Target = dataset.Dataset{Name: "load", Params: []string{dataset.ArrivalRate}, Metric: in.Load.Metric, Saturated: []dataset.Config{at(400)}}
	for rate, latency := range map[float64]float64{100: 20, 200: 90} {
		sample := dataset.Sample{Config: at(rate), Mean: latency, StdErr: 1, Runs: 3}
		in.Target.Samples = append(in.Target.Samples, sample)
		in.Load.Options = append(in.Load.Options, modeling.Option{Config: sample.Config, Prediction: modeling.Interval(sample), Basis: modeling.Measured})
	}
	says(t, in, "2 measured and 1 saturated")
	if row := regexp.MustCompile(`The only configuration</td><td[^>]*>100</td><td[^>]*>20[.0]*</td><td[^>]*>400<`); !row.MatchString(render(t, in)) {
		t.Error("no row has the load that is held, its latency, and the first that is saturated")
	}
}
