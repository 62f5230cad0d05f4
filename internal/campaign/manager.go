// Package campaign queues campaigns and runs them, one at a time on each pool and
// on the daemon's own machine: it chooses configurations, judges runs, keeps budgets, and resumes after a restart.
package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"harness/internal/fleet"
	"harness/internal/record"
	"harness/internal/store"
	"harness/internal/testbed"
)

// The kinds of error that are the caller's to mend.
var (
	ErrNotFound = errors.New("not found")
	// ErrConflict is a request that the present state rules out.
	ErrConflict = errors.New("conflict")
	// ErrRefused is input that cannot work here.
	ErrRefused = errors.New("refused")
)

// refusal is an error of one of those kinds, with its own words.
type refusal struct{ kind, cause error }

func (r refusal) Error() string   { return r.cause.Error() }
func (r refusal) Unwrap() []error { return []error{r.kind, r.cause} }

func notFound(name string) error {
	return refusal{ErrNotFound, fmt.Errorf("there is no campaign or dataset named %q; `harnessctl list` shows them", name)}
}

// Manager owns the queue.
type Manager struct {
	store   *store.Store
	machine *testbed.Machine
	log     *slog.Logger
	// coordinator is nil for a daemon without a broker.
	coordinator *fleet.Coordinator
	// host is held by the campaign that measures on this machine, and turn by each of its trials.
	host      sync.Mutex
	turn      chan struct{}
	transfers transfers
	// sketching lets one client at a time have every trace read.
	sketching sync.Mutex

	mu sync.Mutex
	// campaigns mirrors the store, and runs ahead of it when the disk is full.
	campaigns map[string]record.Campaign
	// active is by pool, with "" for this machine.
	active map[string]*execution
	// lastRuns is kept so that a watcher hears of a campaign's last run.
	lastRuns map[string]*JudgedRun
	// forgotten has the orders of deleted campaigns, which workers that were cut off may still serve.
	forgotten map[string]bool
	// changed is closed and replaced at each change.
	changed chan struct{}
}

// An execution is a running campaign.
type execution struct {
	name, pool string
	// daemon ends only when the daemon stops, while cancel ends this campaign's own context.
	daemon  context.Context
	cancel  context.CancelFunc
	done    chan struct{}
	current *Current
	// untidy is what went wrong in cleaning up.
	untidy error
}

// NewManager loads the queue. A campaign that was running goes on when Run is called.
func NewManager(s *store.Store, machine *testbed.Machine, log *slog.Logger) (*Manager, error) {
	stored, err := s.Campaigns()
	if err != nil {
		return nil, err
	}
	m := &Manager{
		store: s, machine: machine, log: log, turn: make(chan struct{}, 1), changed: make(chan struct{}),
		campaigns: map[string]record.Campaign{}, active: map[string]*execution{}, lastRuns: map[string]*JudgedRun{}, forgotten: map[string]bool{},
	}
	for _, c := range stored {
		if c.State == record.Running {
			c.State = record.Queued
		}
		m.campaigns[c.Name] = c
	}
	wanted, err := m.wantedInputs()
	if err != nil {
		return nil, err
	}
	return m, machine.KeepInputs(wanted)
}

// Run works through the queue until the context ends, and leaves the host clean.
func (m *Manager) Run(ctx context.Context) {
	var executions sync.WaitGroup
	defer executions.Wait()
	for ctx.Err() == nil {
		running, cancel := context.WithCancel(ctx)
		x, changed := m.claim(ctx, cancel)
		if x == nil {
			cancel()
			select {
			case <-ctx.Done():
			case <-changed:
			}
			continue
		}
		executions.Go(func() {
			defer cancel()
			reason, err := m.execute(running, x)
			m.conclude(x, reason, err, running.Err() != nil)
		})
	}
}

// claim starts the campaign that has waited longest for hosts that are free. If there is none, it returns a channel to wait on.
func (m *Manager) claim(daemon context.Context, cancel context.CancelFunc) (*execution, <-chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var first record.Campaign
	for _, c := range m.campaigns {
		if c.State == record.Queued && m.active[c.Pool] == nil && (first.Name == "" || c.QueuedAt.Before(first.QueuedAt)) {
			first = c
		}
	}
	if first.Name == "" {
		return nil, m.changed
	}
	first.State = record.Running
	m.keep(first)
	x := &execution{name: first.Name, pool: first.Pool, daemon: daemon, cancel: cancel, done: make(chan struct{})}
	m.active[x.pool] = x
	delete(m.lastRuns, x.name)
	m.log.Info("campaign started", "name", first.Name, "runs", first.Runs)
	return x, nil
}

// executing is nil unless the campaign is running or cleaning up. It needs m.mu.
func (m *Manager) executing(c record.Campaign) *execution {
	if x := m.active[c.Pool]; x != nil && x.name == c.Name {
		return x
	}
	return nil
}

func (m *Manager) campaign(name string) record.Campaign {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.campaigns[name]
}

// publish needs m.mu.
func (m *Manager) publish(c record.Campaign) {
	m.campaigns[c.Name] = c
	m.notify()
}

// notify needs m.mu.
func (m *Manager) notify() {
	close(m.changed)
	m.changed = make(chan struct{})
}

// keep publishes a state even if it cannot be stored; a restart would derive it again. It needs m.mu.
func (m *Manager) keep(c record.Campaign) {
	if err := m.store.Save(c); err != nil {
		m.log.Error("cannot store a campaign's state", "name", c.Name, "error", err)
	}
	m.publish(c)
}

// Pause abandons the trials in progress, and returns once their hosts are clean.
func (m *Manager) Pause(name string) (Status, error) { return m.halt(name, record.Paused) }

// Cancel is like Pause, but ends the campaign. Its runs stay.
func (m *Manager) Cancel(name string) (Status, error) { return m.halt(name, record.Cancelled) }

func (m *Manager) halt(name string, state record.State) (Status, error) {
	x, err := m.change(name, func(c *record.Campaign) error {
		if c.State.Ended() && c.State != state {
			return refusal{ErrConflict, fmt.Errorf("%s has ended already: it is %s", name, c.State)}
		}
		c.State, c.Message = state, ""
		return nil
	})
	if err != nil {
		return Status{}, err
	}
	if x != nil {
		x.cancel()
		<-x.done
	}
	return m.Status(name)
}

// change stores an edited state, and returns the campaign's execution if it has one.
func (m *Manager) change(name string, edit func(*record.Campaign) error) (*execution, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	c, ok := m.campaigns[name]
	if !ok {
		return nil, m.notACampaign(name)
	}
	if err := edit(&c); err != nil {
		return nil, err
	}
	if err := m.store.Save(c); err != nil {
		return nil, err
	}
	m.publish(c)
	return m.executing(c), nil
}

func (m *Manager) notACampaign(name string) error {
	if _, err := m.store.Imported(name); err == nil {
		return refusal{ErrConflict, fmt.Errorf("%s is an imported dataset, not a campaign; try `harnessctl describe %s`", name, name)}
	}
	return notFound(name)
}

// Resume queues a campaign again. Each field of the goal that is set replaces the campaign's.
func (m *Manager) Resume(name string, goal record.Goal) (Status, error) {
	return m.requeue(name, func(old record.Goal) record.Goal {
		return record.Goal{
			TargetError: cmp.Or(goal.TargetError, old.TargetError), Samples: cmp.Or(goal.Samples, old.Samples), Time: cmp.Or(goal.Time, old.Time),
		}
	})
}

func (m *Manager) requeue(name string, revise func(record.Goal) record.Goal) (Status, error) {
	_, err := m.change(name, func(c *record.Campaign) error {
		goal := revise(c.Goal)
		switch {
		case c.State == record.Running || c.State == record.Queued:
			return refusal{ErrConflict, fmt.Errorf("%s is %s already; follow it with `harnessctl watch %s`", name, c.State, name)}
		case c.State == record.Completed && goal == c.Goal:
			return refusal{ErrConflict, fmt.Errorf("%s has completed; to go on, give it a larger budget or a tighter target, or measure again under another name", name)}
		}
		if err := goal.Check(c.Strategy); err != nil {
			return refusal{ErrRefused, err}
		}
		if c.State == record.Failed || c.Dismissed != nil {
			c.IgnoredFaults = record.IgnoredFaults{IgnoredThrough: c.Runs}
		}
		c.State, c.Goal, c.QueuedAt, c.StopReason, c.Message, c.Log = record.Queued, goal, time.Now(), "", "", ""
		return nil
	})
	if err != nil {
		return Status{}, err
	}
	return m.Status(name)
}
