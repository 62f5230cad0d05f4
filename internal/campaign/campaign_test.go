package campaign

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/record"
)

func source(measure, sampling string) string {
	return fmt.Sprintf("name: x\nworkload: {kind: command, run: [x]}\nspace: {a: [1, 2, 3, 4], b: [1, 2, 4, 8]}\nmeasure: {%s}\nsampling: {%s}\n", measure, sampling)
}

// A world makes up the run of a trial.
type world func(config dataset.Config, seed uint64) record.Run

func smooth(noise float64) world {
	return func(config dataset.Config, seed uint64) record.Run {
		value := config["a"].Float() * (4 + config["b"].Float()) * (1 + noise*rand.New(rand.NewPCG(seed, 0)).NormFloat64())
		return record.Run{Config: config, Seed: seed, Elapsed: time.Minute, Metrics: map[string]float64{experiment.Seconds: value}}
	}
}

// A simulation is a campaign without a machine or a store.
type simulation struct {
	*strategist
	runs   []record.Run
	reason record.StopReason
}

// simulate goes on from earlier runs to the end.
func simulate(t rapid.TB, text string, w world, earlier []record.Run) simulation {
	t.Helper()
	e, err := experiment.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	s := simulation{strategist: newStrategist(newLedger(e, 2), e.Sampling.Goal, nil), runs: slices.Clone(earlier)}
	for _, run := range earlier {
		s.ledger.record(run)
	}
	for range 10_000 {
		var config dataset.Config
		if config, s.reason, err = s.next(""); err != nil {
			t.Fatal(err)
		} else if config == nil {
			break
		}
		s.runs = append(s.runs, w(config, s.seedFor(config)))
		s.ledger.record(s.runs[len(s.runs)-1])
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
	text := source("repeats: 3", "")
	s := simulate(t, text, smooth(0.02), nil)
	rounds := slices.Collect(slices.Chunk(keys(s.runs), 16))
	if len(rounds) != 3 || s.reason != record.AllMeasured || slices.Equal(rounds[0], rounds[1]) {
		t.Fatalf("%s after %q", s.reason, rounds)
	}
	for _, round := range rounds {
		if distinct(round) != 16 {
			t.Errorf("a round is %q", round)
		}
	}
	if reseeded := simulate(t, text+"seed: 2", smooth(0.02), nil); slices.Equal(keys(reseeded.runs), keys(s.runs)) {
		t.Error("the seed does not change the order")
	}
}

func TestResumedCampaignRepeatsAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := source(
			rapid.SampledFrom([]string{"repeats: 2", "repeats: {min: 2, max: 6, precision: 10%}"}).Draw(t, "measure"),
			rapid.SampledFrom([]string{"", "budget: {time: 20m}", "strategy: random, budget: {samples: 5}", "strategy: latin, budget: {samples: 6}"}).Draw(t, "sampling"),
		) + fmt.Sprint("seed: ", rapid.IntRange(0, 1000).Draw(t, "seed"))
		whole := simulate(t, text, smooth(0.05), nil)
		resumed := simulate(t, text, smooth(0.05), whole.runs[:rapid.IntRange(0, len(whole.runs)).Draw(t, "break")])
		if !slices.EqualFunc(whole.runs, resumed.runs, func(a, b record.Run) bool { return a.Seed == b.Seed }) || whole.reason != resumed.reason {
			t.Fatalf("%q, then %q", keys(whole.runs), keys(resumed.runs))
		}
	})
}

func TestLatinUsesEveryLevelEvenly(t *testing.T) {
	for seed := range 20 {
		s := simulate(t, source("repeats: 1", "strategy: latin, budget: {samples: 8}")+fmt.Sprint("seed: ", seed), smooth(0), nil)
		uses := map[string]int{}
		for _, run := range s.runs {
			uses["a"+run.Config["a"].String()]++
			uses["b"+run.Config["b"].String()]++
		}
		for level, count := range uses {
			if count != 2 || distinct(keys(s.runs)) != 8 || s.reason != record.SampleBudget {
				t.Fatalf("seed %d uses %s %d times in %q", seed, level, count, keys(s.runs))
			}
		}
	}
}

func TestAdaptiveRepeatsFollowTheNoise(t *testing.T) {
	text := source("repeats: {min: 3, max: 12, precision: 5%}", "")
	progress := func(noise float64) record.Progress {
		return simulate(t, text, smooth(noise), nil).ledger.progress(16)
	}
	if quiet := progress(0.002); quiet.Runs != 3*16 || quiet.Imprecise != 0 || quiet.RunsLeft != 0 {
		t.Errorf("quiet: %+v", quiet)
	}
	// A few runs can agree by luck, so most configurations go to the maximum, not all.
	if loud := progress(0.3); loud.Accepted < 11*16 || loud.Accepted > 12*16 || loud.Imprecise < 13 {
		t.Errorf("loud: %+v", loud)
	}
	for _, sample := range simulate(t, text, smooth(0.04), nil).ledger.samples() {
		if sample.Runs < 3 || sample.Runs < 12 && sample.CI95() > 0.05*sample.Mean {
			t.Errorf("stopped at %+v", sample)
		}
	}
}

func TestRejectedRunsAreKeptAndReplaced(t *testing.T) {
	made := 0
	flawed := func(config dataset.Config, seed uint64) record.Run {
		run := smooth(0.002)(config, seed)
		switch made++; made {
		case 1:
			run.Metrics[experiment.Seconds] *= 2
		case 2:
			run.Fault = &record.Fault{Kind: record.Invalid}
		}
		return run
	}
	s := simulate(t, source("repeats: {min: 5, max: 9}", "strategy: random, budget: {samples: 1}"), flawed, nil)
	p, sample := s.ledger.progress(1), s.ledger.samples()[0]
	if want := smooth(0)(sample.Config, 0).Metrics[experiment.Seconds]; p.Runs != 7 || p.Accepted != 5 || p.Outliers != 1 || p.Invalid != 1 || sample.Mean > 1.01*want {
		t.Errorf("%+v gives %+v", p, sample)
	}
}

func TestFailingConfigurationIsGivenUpAndReplaced(t *testing.T) {
	fragile := func(config dataset.Config, seed uint64) record.Run {
		if config["a"].Float() == 4 {
			return record.Run{Config: config, Seed: seed, Fault: &record.Fault{Kind: record.OutOfMemory}}
		}
		return smooth(0)(config, seed)
	}
	for _, strategy := range []string{"random", "latin", "mapping"} {
		p := simulate(t, source("repeats: 5", "strategy: "+strategy+", budget: {samples: 9}"), fragile, nil).ledger.progress(9)
		if p.Samples != 9 || p.Accepted != 45 || p.Abandoned == 0 || p.Failed != patience*p.Abandoned {
			t.Errorf("%s: %+v", strategy, p)
		}
	}
}

func TestMappingStopsAtItsTargetOrItsBudget(t *testing.T) {
	short := simulate(t, source("repeats: 2", "strategy: mapping, target_error: 15%, budget: {samples: 4}"), smooth(0.01), nil)
	if short.reason != record.SampleBudget || len(short.runs) != 8 {
		t.Fatalf("%s after %d runs", short.reason, len(short.runs))
	}
	longer := simulate(t, source("repeats: 2", "strategy: mapping, target_error: 15%"), smooth(0.01), short.runs)
	if samples := distinct(keys(longer.runs)); longer.reason != record.TargetMet || samples == 16 || len(longer.runs) != 2*samples || *longer.model.EstimatedError > 0.15 {
		t.Errorf("%s after %q", longer.reason, keys(longer.runs))
	}
	if timed := simulate(t, source("repeats: 2", "strategy: mapping, budget: {time: 330s}"), smooth(0.01), nil); timed.reason != record.TimeBudget || len(timed.runs) != 5 {
		t.Errorf("%s after %d runs of a minute", timed.reason, len(timed.runs))
	}
}

func TestSamplesForAPackingKeepToWhatFits(t *testing.T) {
	const budget = "strategy: mapping, budget: {samples: 5}"
	// Two tenants can afford little of the space, and the whole space's sampler goes to its corners.
	affordable := func(sampling string) (count int) {
		for _, run := range simulate(t, source("repeats: 1", sampling), smooth(0), nil).runs[2:] {
			if run.Config["a"].Float() <= 3 && run.Config["b"].Float() <= 2 {
				count++
			}
		}
		return count
	}
	if aimed, plain := affordable(budget+", packing: {tenants: 2, capacity: {a: 4, b: 3}}"), affordable(budget); aimed <= plain {
		t.Errorf("%d samples were for the packing, and %d without one", aimed, plain)
	}
	for keys, want := range map[string]string{
		budget + ", packing: {tenants: 9, capacity: {a: 4}}": "the nearest needs a=9",
		budget + ", packing: {tenants: 2, capacity: {c: 4}}": "is not a number of the space",
		budget + ", packing: {tenants: 2}":                   "needs tenants and a capacity",
		budget + ", packing: {tenants: 2, capacity: {a: x}}": "give an amount above 0",
		"packing: {tenants: 2, capacity: {a: 4}}":            "only the mapping and ensemble",
	} {
		if _, err := experiment.Parse(source("repeats: 1", keys)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", keys, err)
		}
	}
}
