package schedule

import (
	"testing"
	"time"

	"harness/internal/dataset"
	"harness/internal/record"
	"harness/internal/results"
)

func adaptive() record.Repeats { return record.Repeats{Min: 3, Max: 30, Precision: 0.05} }

func TestLikelyRuns(t *testing.T) {
	large := func(goal record.Goal, legacy int) Spec {
		return Spec{Configs: make([]dataset.Config, 200), Strategy: record.Mapping, Goal: goal, Legacy: make([]dataset.Dataset, legacy)}
	}
	for name, c := range map[string]struct {
		spec    Spec
		repeats record.Repeats
		want    int
	}{
		"fixed grid":     {sixteen(record.Grid, record.Goal{}), exactly(2), 32},
		"adaptive grid":  {sixteen(record.Grid, record.Goal{}), adaptive(), 96},
		"as replayed":    {large(record.Goal{TargetError: 0.1}, 1), byModel(), 25},
		"no legacy":      {large(record.Goal{TargetError: 0.1}, 0), byModel(), 50},
		"tighter target": {large(record.Goal{TargetError: 0.05}, 1), byModel(), 88},
		"fixed repeats":  {large(record.Goal{TargetError: 0.1}, 1), exactly(3), 39},
		"sample budget":  {large(record.Goal{TargetError: 0.1, Samples: 6}, 1), byModel(), 12},
		"no target":      {large(record.Goal{Samples: 12}, 1), byModel(), 21},
		"tiny target":    {large(record.Goal{TargetError: 1e-12}, 1), byModel(), 6000},
	} {
		if got := c.spec.LikelyRuns(c.repeats); got != c.want || got < c.spec.FewestRuns(c.repeats) {
			t.Errorf("%s: %d runs, want %d", name, got, c.want)
		}
	}
}

func TestTheRunsLeftOfAGridFollowItsNoise(t *testing.T) {
	spec := sixteen(record.Grid, record.Goal{})
	for _, noise := range []float64{0.002, 0.08} {
		whole := simulate(t, spec, adaptive(), smooth(noise))
		done := results.New(whole.done.Rules())
		for _, run := range whole.runs[:40] {
			done.Add(run)
		}
		got, want := spec.RunsLeft(done, spec.Progress(done), nil), len(whole.runs)-40
		if got < want*2/3 || got > want*3/2 {
			t.Errorf("at a noise of %v, %d runs were expected and %d made", noise, got, want)
		}
		if left := spec.RunsLeft(whole.done, spec.Progress(whole.done), nil); left != 0 {
			t.Errorf("%d runs are left at the end", left)
		}
	}
}

func TestTheRunsLeftToATargetKeepToTheBudgetsAndStartAgainAtADrift(t *testing.T) {
	done := results.New(results.Rules{Repeats: byModel()})
	left := func(goal record.Goal, drifts ...record.Drift) int {
		goal.TargetError = 0.1
		p := record.Progress{Runs: 30, Samples: 12, Spent: 30 * time.Minute, TrialTime: time.Minute, Drifts: drifts}
		return mapped(goal).RunsLeft(done, p, falling(0.5, 30))
	}
	for name, c := range map[string]struct{ got, want int }{
		"trend":         {left(record.Goal{}), 25},
		"time budget":   {left(record.Goal{Time: 35 * time.Minute}), 5},
		"sample budget": {left(record.Goal{Samples: 14}), 5},
		"drift":         {left(record.Goal{}, record.Drift{Before: 31}), 25},
	} {
		if c.got != c.want {
			t.Errorf("%s: %d runs, want %d", name, c.got, c.want)
		}
	}
}
