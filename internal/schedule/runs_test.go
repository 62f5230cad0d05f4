package schedule

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"harness/internal/dataset"
	"harness/internal/modeling/study"
	"harness/internal/record"
	"harness/internal/results"
)

func byModel() record.Repeats { return record.Repeats{Min: 1, Max: 30, ByModel: true} }

// mapped has half of each true value as its legacy data.
func mapped(goal record.Goal) Spec {
	spec := sixteen(record.Mapping, goal)
	spec.Recipe, spec.Legacy = study.Recipe{TargetError: goal.TargetError}, make([]dataset.Dataset, 1)
	for _, config := range spec.Configs {
		value := smooth(0)(record.Trial{Config: config}).Metrics[metric]
		spec.Legacy[0].Samples = append(spec.Legacy[0].Samples, dataset.Sample{Config: config, Mean: value / 2, Runs: 1})
	}
	return spec
}

// edited lets a test change each run, whose number counts from 1.
func edited(w workload, edit func(number int, run *record.Run)) workload {
	number := 0
	return func(t record.Trial) record.Run {
		run := w(t)
		number++
		edit(number, &run)
		return run
	}
}

func (s simulation) runsOf(config dataset.Config) (numbers []int) {
	for i, run := range s.runs {
		if run.Config.Key() == config.Key() {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

func TestTheModelSpendsRepeatsOnlyOnNoise(t *testing.T) {
	t.Parallel()
	spec := mapped(record.Goal{TargetError: 0.1})
	quiet, loud := simulate(t, spec, byModel(), smooth(0.01)), simulate(t, spec, byModel(), smooth(0.2))
	repeats := func(s simulation) int { return len(s.runs) - len(s.done.Samples()) }
	if quiet.Stop != record.TargetMet || len(quiet.runs) > 8 || repeats(quiet) != 1 {
		t.Errorf("a quiet host stopped with %q after %d runs, %d of them repeats", quiet.Stop, len(quiet.runs), repeats(quiet))
	}
	if loud.Stop != record.TargetMet || repeats(loud) < 2 || loud.done.Drifts() > 0 {
		t.Errorf("a noisy host stopped with %q after %d runs, %d of them repeats", loud.Stop, len(loud.runs), repeats(loud))
	}
	resumed := simulate(t, spec, byModel(), smooth(0.2), loud.runs[:len(loud.runs)-3]...)
	if diff := cmp.Diff(loud.runs, resumed.runs, cmpopts.EquateComparable(dataset.Value{})); diff != "" {
		t.Error(diff)
	}
}

func TestADoubtfulRunIsMeasuredAgainAtOnce(t *testing.T) {
	for name, edit := range map[string]func(*record.Run){
		"wild":      func(run *record.Run) { run.Metrics[metric] *= 5 },
		"disturbed": func(run *record.Run) { run.Use.OtherCPU = 1 },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := simulate(t, mapped(record.Goal{Samples: 8}), byModel(), edited(smooth(0.01), func(number int, run *record.Run) {
				run.Use.Span = time.Minute
				if number == 6 {
					edit(run)
				}
			}))
			p := s.done.Progress(8)
			if again := s.runsOf(s.runs[5].Config); len(again) < 2 || again[1] != 7 || p.Outliers != 1 || p.Samples != 8 || s.done.Drifts() > 0 {
				t.Errorf("its configuration had the runs %v, and the campaign %+v", again, p)
			}
		})
	}
}

func TestNoSampleMixesTheStatesOfADriftingHost(t *testing.T) {
	t.Parallel()
	const slower = 0.7
	s := simulate(t, mapped(record.Goal{TargetError: 0.1}), byModel(), edited(smooth(0.02), func(number int, run *record.Run) {
		if number >= 5 {
			run.Metrics[metric] *= slower
		}
	}))
	drifts := s.done.Progress(16).Drifts
	if s.Stop != record.TargetMet || len(drifts) != 1 || drifts[0].Before < 5 || drifts[0].Change > -0.25 || drifts[0].Change < -0.35 {
		t.Fatalf("stopped with %q after %d runs, and the drifts %+v", s.Stop, len(s.runs), drifts)
	}
	for _, sample := range s.done.Samples() {
		if ratio := sample.Mean / smooth(0)(record.Trial{Config: sample.Config}).Metrics[metric]; ratio > 1.1*slower {
			t.Errorf("%s is %.2f times its first value", sample.Config, ratio)
		}
	}
	replayed, err := results.Replay(s.done.Rules(), func(yield func(record.Run, error) bool) {
		for _, run := range s.runs {
			yield(run, nil)
		}
	})
	if diff := cmp.Diff(s.done.Samples(), replayed.Samples(), cmpopts.EquateComparable(dataset.Value{})); err != nil || diff != "" || len(s.done.Abandoned()) > 0 {
		t.Errorf("%v, with %v given up\n%s", err, s.done.Abandoned(), diff)
	}
}

func TestSlowConfigurationsAreRunLess(t *testing.T) {
	t.Parallel()
	slow := func(run record.Run) bool { return run.Config["a"].Float() == 1 }
	count := func(factor time.Duration) int {
		s := simulate(t, mapped(record.Goal{Samples: 10}), byModel(), edited(smooth(0.03), func(_ int, run *record.Run) {
			if slow(*run) {
				run.Elapsed *= factor
			}
		}))
		return len(slices.DeleteFunc(s.runs, func(run record.Run) bool { return !slow(run) }))
	}
	if alike, costly := count(1), count(30); costly >= alike || costly == 0 {
		t.Errorf("they had %d runs, and %d when each took 30 times as long", alike, costly)
	}
}

func TestRunsAreOrderedToKeepTheServer(t *testing.T) {
	t.Parallel()
	restarts := func(keeps bool) (count int) {
		spec := Spec{Strategy: record.Mapping, Goal: record.Goal{Samples: 10}, KeepsServer: keeps}
		levels := []dataset.Value{dataset.Number(1), dataset.Number(2), dataset.Number(4), dataset.Number(8), dataset.Number(16)}
		spec.Space = dataset.Space{{Name: dataset.CPU, Levels: levels}, {Name: dataset.BufferPool, Levels: levels}}
		spec.Configs = spec.Space.Configs()
		var last record.Run
		simulate(t, spec, byModel(), func(trial record.Trial) record.Run {
			run := record.Run{Config: trial.Config, Seed: trial.Seed, Elapsed: time.Second, Boot: record.Boot{ID: "a", Position: last.Boot.Position + 1}}
			run.Metrics = map[string]float64{metric: trial.Config[dataset.CPU].Float() + trial.Config[dataset.BufferPool].Float()}
			if last.Config == nil || dataset.NeedsRestart(last.Config, run.Config) {
				run.Boot.Position, run.Elapsed, count = 1, 2*time.Second, count+1
			}
			last = run
			return run
		})
		return count
	}
	if blind, aware := restarts(false), restarts(true); aware >= blind {
		t.Errorf("%d restarts, and %d when they cost nothing", aware, blind)
	}
}

func TestZerosAreNotRepeatedForATarget(t *testing.T) {
	t.Parallel()
	spec := mapped(record.Goal{TargetError: 0.1})
	spec.Configs = spec.Configs[:5]
	s := simulate(t, spec, byModel(), edited(smooth(0), func(_ int, run *record.Run) { run.Metrics[metric] = 0 }))
	// Two repeats may go to learning the noise.
	if s.Stop != record.AllMeasured || len(s.runs) > 5+2 {
		t.Errorf("stopped with %q after %d runs", s.Stop, len(s.runs))
	}
}
