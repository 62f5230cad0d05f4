package schedule

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"harness/internal/dataset"
	"harness/internal/modeling/study"
	"harness/internal/record"
	"harness/internal/results"
)

const metric = "seconds"

// sixteen is a spec of four levels of a by four of b.
func sixteen(strategy record.Strategy, goal record.Goal) Spec {
	spec := Spec{Name: "x", Strategy: strategy, Goal: goal, Recipe: study.Recipe{TargetError: goal.TargetError}}
	for _, a := range []float64{1, 2, 3, 4} {
		for _, b := range []float64{1, 2, 4, 8} {
			spec.Configs = append(spec.Configs, dataset.Config{"a": dataset.Number(a), "b": dataset.Number(b)})
		}
	}
	spec.Space = dataset.SpaceOf([]string{"a", "b"}, spec.Configs)
	return spec
}

// unmodeledSpecs end in each of the ways that need no model.
func unmodeledSpecs() *rapid.Generator[Spec] {
	return rapid.SampledFrom([]Spec{
		sixteen(record.Grid, record.Goal{}),
		sixteen(record.Grid, record.Goal{Time: 20 * time.Minute}),
		sixteen(record.Random, record.Goal{Samples: 5}),
		sixteen(record.Latin, record.Goal{Samples: 6}),
	})
}

func exactly(repeats int) record.Repeats { return record.Repeats{Min: repeats, Max: repeats} }

// A workload makes up the run of a trial.
type workload func(record.Trial) record.Run

func smooth(noise float64) workload {
	return func(t record.Trial) record.Run {
		value := t.Config["a"].Float() * (4 + t.Config["b"].Float()) * (1 + noise*rand.New(rand.NewPCG(t.Seed, 0)).NormFloat64())
		return record.Run{Config: t.Config, Seed: t.Seed, Elapsed: time.Minute, Metrics: map[string]float64{metric: value}}
	}
}

// A simulation is a campaign without a machine or a store.
type simulation struct {
	Decision
	done *results.Set
	runs []record.Run
}

func (s *simulation) add(run record.Run) {
	s.runs = append(s.runs, run)
	s.done.Add(run)
}

// simulate goes on from earlier runs to the end, one trial at a time.
func simulate(t rapid.TB, spec Spec, repeats record.Repeats, w workload, earlier ...record.Run) simulation {
	t.Helper()
	s := simulation{done: results.New(results.Rules{Metric: metric, Repeats: repeats, Cores: 2})}
	for _, run := range earlier {
		s.add(run)
	}
	scheduler := New(spec)
	for range 10_000 {
		var err error
		s.Decision, err = scheduler.Next(s.done, &Pending{}, "")
		if err != nil {
			t.Fatal(err)
		}
		if s.Trial == nil {
			break
		}
		s.add(w(*s.Trial))
	}
	return s
}

func keys(runs []record.Run) (all []string) {
	for _, run := range runs {
		all = append(all, run.Config.String())
	}
	return all
}

func distinct(all []string) int { return len(slices.Compact(slices.Sorted(slices.Values(all)))) }

func TestGridInterleavesRepeatsInSeededOrder(t *testing.T) {
	spec := sixteen(record.Grid, record.Goal{})
	s := simulate(t, spec, exactly(3), smooth(0.02))
	rounds := slices.Collect(slices.Chunk(keys(s.runs), 16))
	if len(rounds) != 3 || s.Stop != record.AllMeasured || slices.Equal(rounds[0], rounds[1]) {
		t.Fatalf("%s after %q", s.Stop, rounds)
	}
	for _, round := range rounds {
		if distinct(round) != 16 {
			t.Errorf("a round is %q", round)
		}
	}
	spec.Seed = 2
	if reseeded := simulate(t, spec, exactly(3), smooth(0.02)); slices.Equal(keys(reseeded.runs), keys(s.runs)) {
		t.Error("the seed does not change the order")
	}
}

func TestResumedCampaignRepeatsAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		repeats := rapid.SampledFrom([]record.Repeats{exactly(2), {Min: 2, Max: 6, Precision: 0.1}}).Draw(t, "repeats")
		spec := unmodeledSpecs().Draw(t, "spec")
		spec.Seed = rapid.Uint64Range(0, 1000).Draw(t, "seed")
		whole := simulate(t, spec, repeats, smooth(0.05))
		earlier := whole.runs[:rapid.IntRange(0, len(whole.runs)).Draw(t, "break")]
		resumed := simulate(t, spec, repeats, smooth(0.05), earlier...)
		if !slices.EqualFunc(whole.runs, resumed.runs, func(a, b record.Run) bool { return a.Seed == b.Seed }) || whole.Stop != resumed.Stop {
			t.Fatalf("%q, then %q", keys(whole.runs), keys(resumed.runs))
		}
	})
}

func TestLatinUsesEveryLevelEvenly(t *testing.T) {
	spec := sixteen(record.Latin, record.Goal{Samples: 8})
	for seed := range uint64(20) {
		spec.Seed = seed
		s := simulate(t, spec, exactly(1), smooth(0))
		uses := map[string]int{}
		for _, run := range s.runs {
			uses["a"+run.Config["a"].String()]++
			uses["b"+run.Config["b"].String()]++
		}
		for level, count := range uses {
			if count != 2 || distinct(keys(s.runs)) != 8 || s.Stop != record.SampleBudget {
				t.Fatalf("seed %d uses %s %d times in %q", seed, level, count, keys(s.runs))
			}
		}
	}
}

func TestAdaptiveRepeatsFollowTheNoise(t *testing.T) {
	spec := sixteen(record.Grid, record.Goal{})
	measure := func(noise float64) *results.Set {
		return simulate(t, spec, record.Repeats{Min: 3, Max: 12, Precision: 0.05}, smooth(noise)).done
	}
	if quiet := spec.Progress(measure(0.002)); quiet.Runs != 3*16 || quiet.Imprecise != 0 || quiet.RunsLeft != 0 {
		t.Errorf("quiet: %+v", quiet)
	}
	// A few runs can agree by luck, so most configurations go to the maximum, not all.
	if loud := spec.Progress(measure(0.3)); loud.Accepted < 11*16 || loud.Accepted > 12*16 || loud.Imprecise < 13 {
		t.Errorf("loud: %+v", loud)
	}
	for _, sample := range measure(0.04).Samples() {
		if sample.Runs < 3 || sample.Runs < 12 && sample.CI95() > 0.05*sample.Mean {
			t.Errorf("stopped at %+v", sample)
		}
	}
}

func TestFailingConfigurationIsGivenUpAndReplaced(t *testing.T) {
	fragile := func(trial record.Trial) record.Run {
		if trial.Config["a"].Float() == 4 {
			return record.Run{Config: trial.Config, Seed: trial.Seed, Fault: &record.Fault{Kind: record.OutOfMemory}}
		}
		return smooth(0)(trial)
	}
	for _, strategy := range []record.Strategy{record.Random, record.Latin, record.Mapping} {
		spec := sixteen(strategy, record.Goal{Samples: 9})
		p := spec.Progress(simulate(t, spec, exactly(5), fragile).done)
		if p.Samples != 9 || p.Accepted != 45 || p.Abandoned == 0 || p.Failed != results.MaxFaults*p.Abandoned {
			t.Errorf("%s: %+v", strategy, p)
		}
	}
}

func TestMappingStopsAtItsTargetOrItsBudget(t *testing.T) {
	mapping := func(goal record.Goal, earlier ...record.Run) simulation {
		return simulate(t, sixteen(record.Mapping, goal), exactly(2), smooth(0.01), earlier...)
	}
	short := mapping(record.Goal{TargetError: 0.15, Samples: 4})
	if short.Stop != record.SampleBudget || len(short.runs) != 8 {
		t.Fatalf("%s after %d runs", short.Stop, len(short.runs))
	}
	longer := mapping(record.Goal{TargetError: 0.15}, short.runs...)
	samples := distinct(keys(longer.runs))
	if longer.Stop != record.TargetMet || samples == 16 || len(longer.runs) != 2*samples || *longer.Model.EstimatedError > 0.15 {
		t.Errorf("%s after %q", longer.Stop, keys(longer.runs))
	}
	if timed := mapping(record.Goal{Time: 330 * time.Second}); timed.Stop != record.TimeBudget || len(timed.runs) != 5 {
		t.Errorf("%s after %d runs of a minute", timed.Stop, len(timed.runs))
	}
}

func TestTargetThatCannotEndACampaignIsWarnedOf(t *testing.T) {
	small := sixteen(record.Mapping, record.Goal{TargetError: 0.1})
	small.Configs = small.Configs[:2]
	for want, spec := range map[string]Spec{
		"within a budget of 2 samples":          sixteen(record.Mapping, record.Goal{TargetError: 0.1, Samples: 2}),
		"all 2 configurations will be measured": small,
	} {
		if said := spec.Warnings(); len(said) != 1 || !strings.Contains(said[0], want) {
			t.Errorf("%q lacks %q", said, want)
		}
	}
	if said := sixteen(record.Mapping, record.Goal{TargetError: 0.1}).Warnings(); said != nil {
		t.Error(said)
	}
}
