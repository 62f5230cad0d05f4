package campaign

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"harness/internal/builtin"
	"harness/internal/experiment"
	"harness/internal/fleet"
	"harness/internal/hosttest"
	"harness/internal/library"
	"harness/internal/record"
	"harness/internal/results"
	"harness/internal/store"
	"harness/internal/trial"
)

func source(measure, sampling string) string {
	return fmt.Sprintf("name: x\nworkload: {kind: command, run: [x]}\nspace: {a: [1, 2, 3, 4], b: [1, 2, 4, 8]}\nmeasure: {%s}\nsampling: {%s}\n", measure, sampling)
}

func smooth(t record.Trial) record.Run {
	value := t.Config["a"].Float() * (4 + t.Config["b"].Float())
	return record.Run{Config: t.Config, Seed: t.Seed, Elapsed: time.Minute, Metrics: map[string]float64{"seconds": value}}
}

// fakeExecutor makes up runs, on each of its hosts in turn.
type fakeExecutor struct {
	hosts  []string
	makeUp func(t record.Trial, host string) record.Run
	queue  []record.Trial
	runs   []record.Run
}

func oneHost(makeUp func(record.Trial) record.Run) *fakeExecutor {
	return &fakeExecutor{hosts: []string{"a"}, makeUp: func(t record.Trial, _ string) record.Run { return makeUp(t) }}
}

func (f *fakeExecutor) Slots() int { return len(f.hosts) }

func (f *fakeExecutor) Start(_ context.Context, t record.Trial) error {
	f.queue = append(f.queue, t)
	return nil
}

func (f *fakeExecutor) Next(context.Context, int) (*fleet.Delivery, error) {
	t, host := f.queue[0], f.hosts[len(f.runs)%len(f.hosts)]
	run := f.makeUp(t, host)
	run.Host = host
	f.queue, f.runs = f.queue[1:], append(f.runs, run)
	return &fleet.Delivery{Trial: t, Result: trial.Result{Run: run}, Done: func() {}}, nil
}

func (f *fakeExecutor) Dismiss(_ context.Context, host string) (bool, error) {
	if len(f.hosts) == 1 {
		return false, nil
	}
	f.hosts = slices.DeleteFunc(f.hosts, func(other string) bool { return other == host })
	return true, nil
}

// storedLoop is the loop of a new campaign in a real store, which fill may give earlier runs.
func storedLoop(t testing.TB, text string, executor Executor, fill func(*store.Store, record.Campaign, *experiment.Experiment)) *loop {
	s, err := store.Open(filepath.Join(t.TempDir(), "harness.db"))
	hosttest.Must(t, err)
	t.Cleanup(func() { s.Close() })
	e, err := builtin.Parse(text)
	hosttest.Must(t, err)
	c := record.Campaign{Name: e.Name, State: record.Paused, Goal: e.Sampling.Goal}
	setup := record.Setup{Environment: record.Environment{Host: record.Host{Cores: 2}}}
	hosttest.Must(t, s.Create(c, record.Submission{Source: text}, e.Defaults))
	hosttest.Must(t, s.SaveSetup(c.Name, setup))
	if fill != nil {
		fill(s, c, e)
	}
	// NewManager would need a machine, and so root.
	m := &Manager{
		store: s, library: library.New(s), log: slog.New(slog.DiscardHandler), changed: make(chan struct{}),
		campaigns: map[string]record.Campaign{c.Name: c}, lastRuns: map[string]*results.JudgedRun{},
	}
	l, err := newLoop(&execution{manager: m, name: c.Name}, e, setup, executor)
	hosttest.Must(t, err)
	return l
}

// complete runs a campaign to its end.
func complete(t *testing.T, text string, executor Executor) record.Campaign {
	t.Helper()
	l := storedLoop(t, text, executor, nil)
	stop, err := l.measure(t.Context())
	hosttest.Must(t, err)
	c := l.campaign()
	c.StopReason = stop
	return c
}

func TestFailingHostIsDismissedAndCostsNoSample(t *testing.T) {
	executor := &fakeExecutor{hosts: []string{"good", "bad"}, makeUp: func(t record.Trial, host string) record.Run {
		run := smooth(t)
		if host == "bad" {
			run.Fault = &record.Fault{Kind: record.Crashed}
		}
		return run
	}}
	c := complete(t, source("repeats: 1, max_failures: 3", "")+"workers: {pool: rack}", executor)
	if !slices.Equal(c.Dismissed, []string{"bad"}) || c.Failed != 3 || c.Samples != 16 || c.StopReason != record.AllMeasured {
		t.Errorf("%+v", c)
	}
}

func TestSamplesForAPackingKeepToWhatFits(t *testing.T) {
	const budget = "strategy: mapping, budget: {samples: 5}"
	// Two tenants can afford little of the space, and the whole space's sampler goes to its corners.
	affordable := func(sampling string) (count int) {
		executor := oneHost(smooth)
		complete(t, source("repeats: 1", sampling), executor)
		for _, run := range executor.runs[2:] {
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
		if _, err := builtin.Parse(source("repeats: 1", keys)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", keys, err)
		}
	}
}
