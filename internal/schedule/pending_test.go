package schedule

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"harness/internal/record"
	"harness/internal/results"
)

// simulatePool gives each trial to the host that has waited longest. It ends
// trials in the order that pick chooses, and delivers each result twice.
func simulatePool(t rapid.TB, spec Spec, repeats record.Repeats, hosts int, pick func(pending int) int) simulation {
	s := simulation{done: results.New(results.Rules{Metric: metric, Repeats: repeats, Cores: 2, OnPool: true})}
	var idle []string
	for i := range hosts {
		idle = append(idle, fmt.Sprint("host", i))
	}
	var pending Pending
	var started []record.Run
	scheduler, freeHost := New(spec), ""
	for {
		for len(idle) > 0 {
			var err error
			s.Decision, err = scheduler.Next(s.done, &pending, freeHost)
			if err != nil {
				t.Fatal(err)
			}
			if s.Trial == nil {
				break
			}
			pending.Add(*s.Trial)
			run := smooth(0.01)(*s.Trial)
			run.Host, idle, freeHost = idle[0], idle[1:], ""
			started = append(started, run)
		}
		if s.Stop != "" {
			return s
		}
		i := pick(len(started))
		run := started[i]
		started, idle, freeHost = slices.Delete(started, i, i+1), append(idle, run.Host), run.Host
		for range 2 {
			if pending.Complete(record.Trial{Config: run.Config, Seed: run.Seed}) {
				s.add(run)
			}
		}
	}
}

func seeds(runs []record.Run) (all []uint64) {
	for _, run := range runs {
		all = append(all, run.Seed)
	}
	return slices.Sorted(slices.Values(all))
}

func TestPoolMakesTheTrialsOfOneMachine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec, repeats := unmodeledSpecs().Draw(t, "spec"), exactly(rapid.IntRange(1, 4).Draw(t, "repeats"))
		anyOrder := func(pending int) int { return rapid.IntRange(0, pending-1).Draw(t, "ends") }
		onPool := simulatePool(t, spec, repeats, rapid.IntRange(1, 20).Draw(t, "hosts"), anyOrder)
		alone := simulate(t, spec, repeats, smooth(0.01))
		// A time budget may end the last round at other configurations.
		sameTrials := alone.Stop == record.TimeBudget || slices.Equal(seeds(onPool.runs), seeds(alone.runs))
		if onPool.Stop != alone.Stop || len(onPool.runs) != len(alone.runs) || !sameTrials {
			t.Fatalf("%s after %q, not %s after %q", onPool.Stop, keys(onPool.runs), alone.Stop, keys(alone.runs))
		}
		if spec.Goal.Time > 0 && onPool.done.Spent() > 20*time.Minute {
			t.Fatal("spent", onPool.done.Spent())
		}
	})
}

func TestRepeatsAreSpreadOverHosts(t *testing.T) {
	for _, spec := range []Spec{sixteen(record.Grid, record.Goal{}), sixteen(record.Mapping, record.Goal{Samples: 6})} {
		s := simulatePool(t, spec, exactly(4), 4, func(int) int { return 0 })
		pairs := map[[2]string]bool{}
		for _, run := range s.runs {
			pairs[[2]string{run.Config.Key(), run.Host}] = true
		}
		// Chance alone would give 68%.
		if len(pairs) < len(s.runs)*85/100 || len(s.runs) != 4*len(s.done.Groups()) {
			t.Errorf("%s: %d of %d runs were a host's first of their configuration", spec.Strategy, len(pairs), len(s.runs))
		}
	}
}

func TestATrialIsPendingOnce(t *testing.T) {
	var pending Pending
	trial := record.Trial{Config: sixteen(record.Grid, record.Goal{}).Configs[0], Seed: 7}
	pending.Add(trial)
	pending.Add(trial)
	if first, second := pending.Complete(trial), pending.Complete(trial); !first || second || pending.Len() != 0 {
		t.Error(first, second, pending.Len())
	}
}
