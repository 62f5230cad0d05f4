package schedule

import (
	"testing"
	"time"

	"harness/internal/dataset"
	"harness/internal/modeling/study"
	"harness/internal/quantity"
	"harness/internal/record"
)

// queueing serves so many a second on each core, with the latency of an M/M/1 queue.
func queueing(perCore float64) workload {
	return func(t record.Trial) record.Run {
		capacity, rate := perCore*t.Config["cpu"].Float(), t.Config["rate"].Float()
		run := record.Run{Config: t.Config, Seed: t.Seed, Elapsed: time.Minute, Utilisation: quantity.Fraction(rate / capacity)}
		if rate > capacity {
			run.Fault = &record.Fault{Kind: record.Saturated}
		} else {
			run.Metrics = map[string]float64{metric: 1 / (capacity - rate)}
		}
		return run
	}
}

func openLoop(strategy record.Strategy, goal record.Goal) Spec {
	spec := Spec{Name: "x", Strategy: strategy, Goal: goal, Recipe: study.Recipe{TargetError: goal.TargetError}}
	for _, cpu := range []float64{1, 2, 4, 8} {
		for _, rate := range []float64{10, 20, 40, 80, 160, 320, 640} {
			spec.Configs = append(spec.Configs, dataset.Config{"cpu": dataset.Number(cpu), "rate": dataset.Number(rate)})
		}
	}
	spec.Space = dataset.SpaceOf([]string{"cpu", "rate"}, spec.Configs)
	return spec
}

func TestACampaignEndsWhateverIsSaturated(t *testing.T) {
	t.Parallel()
	for _, repeats := range []record.Repeats{exactly(1), byModel()} {
		s := simulate(t, openLoop(record.Mapping, record.Goal{TargetError: 0.1}), repeats, queueing(1))
		if p := s.done.Progress(0); s.Stop != record.AllMeasured || p.Samples+p.Abandoned > 0 || p.Saturated != p.Runs || p.Runs > 10 {
			t.Errorf("%+v ends as %q, with %+v", repeats, s.Stop, p)
		}
	}
	grid := simulate(t, openLoop(record.Grid, record.Goal{}), record.Repeats{Min: 2, Max: 9, Precision: 0.05}, queueing(15))
	if p := grid.done.Progress(0); grid.Stop != record.AllMeasured || p.Samples != 10 || p.SaturatedConfigurations != 18 || p.Runs != 2*28 {
		t.Errorf("a grid ends as %q, with %+v", grid.Stop, p)
	}
}

func TestTheModelLearnsWhereTheSpaceIsSaturated(t *testing.T) {
	t.Parallel()
	spec := openLoop(record.Mapping, record.Goal{Samples: 12})
	s := simulate(t, spec, exactly(1), queueing(15))
	learned, err := study.New(study.Data{
		Target: dataset.Dataset{Params: spec.Space.Names(), Samples: s.done.Samples()}, Space: spec.Configs, Utilisations: s.done.Utilisations(),
	}, spec.Recipe)
	if err != nil {
		t.Fatal(err)
	}
	surface, err := learned.Surface()
	if err != nil {
		t.Fatal(err)
	}
	saturated := func(c dataset.Config) bool { return c["rate"].Float() > 15*c["cpu"].Float() }
	for _, config := range learned.Saturated() {
		if !saturated(config) {
			t.Errorf("%v is called saturated", config)
		}
	}
	for _, o := range surface.Options {
		if saturated(o.Config) && o.Eligible() {
			t.Errorf("%v is promised a latency", o.Config)
		}
	}
	if found, spent := len(learned.Saturated()), s.done.Progress(0).Saturated; found < 14 || spent > 6 {
		t.Errorf("%d saturated runs found %d of the 18 configurations", spent, found)
	}
}
