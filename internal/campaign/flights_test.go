package campaign

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"harness/internal/experiment"
	"harness/internal/fleet"
	"harness/internal/record"
)

// idleHosts is a crew whose trials go to the host that has waited longest, and end when the test says.
type idleHosts struct {
	crew
	idle    []string
	started []record.Run
}

func (h *idleHosts) Start(_ context.Context, t fleet.Trial) error {
	run := smooth(0.01)(t.Config, t.Seed)
	run.Host = h.idle[0]
	h.idle, h.started = h.idle[1:], append(h.started, run)
	return nil
}

// simulatePool ends trials in the order that pick chooses, and delivers each result twice.
func simulatePool(t rapid.TB, text string, hosts int, pick func(inFlight int) int) (s simulation) {
	e, err := experiment.Parse(text + "workers: {pool: rack}")
	if err != nil {
		t.Fatal(err)
	}
	s.strategist = newStrategist(newLedger(e, 2), e.Sampling.Goal, nil)
	pool := &idleHosts{}
	for i := range hosts {
		pool.idle = append(pool.idle, fmt.Sprint("host", i))
	}
	for freed := ""; ; {
		if s.reason, err = s.fill(context.Background(), pool, hosts, freed); err != nil {
			t.Fatal(err)
		} else if s.reason != "" {
			return s
		}
		i := pick(len(pool.started))
		run := pool.started[i]
		pool.started, pool.idle, freed = slices.Delete(pool.started, i, i+1), append(pool.idle, run.Host), run.Host
		for range 2 {
			if s.land(fleet.Trial{Config: run.Config, Seed: run.Seed}) {
				s.runs = append(s.runs, run)
				s.ledger.record(run)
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
		sampling := rapid.SampledFrom([]string{"", "strategy: random, budget: {samples: 5}", "strategy: latin, budget: {samples: 6}", "budget: {time: 20m}"}).Draw(t, "sampling")
		text := source(fmt.Sprint("repeats: ", rapid.IntRange(1, 4).Draw(t, "repeats")), sampling)
		pooled := simulatePool(t, text, rapid.IntRange(1, 20).Draw(t, "hosts"), func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "ends") })
		alone := simulate(t, text, smooth(0.01), nil)
		// A time budget may end the last round at other configurations.
		if pooled.reason != alone.reason || len(pooled.runs) != len(alone.runs) || alone.reason != record.TimeBudget && !slices.Equal(seeds(pooled.runs), seeds(alone.runs)) {
			t.Fatalf("%s after %q, not %s after %q", pooled.reason, keys(pooled.runs), alone.reason, keys(alone.runs))
		}
		if pooled.goal.Time > 0 && pooled.ledger.totals.Spent > 20*time.Minute {
			t.Fatal("spent", pooled.ledger.totals.Spent)
		}
	})
}

func TestRepeatsAreSpreadOverHosts(t *testing.T) {
	for _, sampling := range []string{"", "strategy: mapping, budget: {samples: 6}"} {
		s := simulatePool(t, source("repeats: 4", sampling), 4, func(int) int { return 0 })
		pairs := 0
		for _, tally := range s.ledger.started {
			pairs += len(tally.hosts)
		}
		// Chance alone would give 68%.
		if pairs < len(s.runs)*85/100 || len(s.runs) != 4*len(s.ledger.started) {
			t.Errorf("%q: %d of %d runs were a host's first of their configuration", sampling, pairs, len(s.runs))
		}
	}
}

func TestAHostKeepsItsGuests(t *testing.T) {
	l := simulate(t, source("repeats: 1", ""), smooth(0), nil).ledger
	run := func(host, stamp string) record.Run {
		return record.Run{Config: l.started[0].config, Host: host, GuestStamp: stamp}
	}
	l.add(run("a", "first"))
	if other, same, changed := l.sameGuests(run("b", "second")), l.sameGuests(run("a", "first")), l.sameGuests(run("a", "second")); other != nil || same != nil || changed == nil {
		t.Error(other, same, changed)
	}
}
