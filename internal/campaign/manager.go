// Package campaign is the queue of campaigns, the loop that runs one, and their status.
// One campaign runs at a time on the daemon's own machine, and one on each pool. The loop
// asks schedule for each trial, has trial or fleet make it, and adds its run to the store
// and to the results. Only the packages that face users may import this one.
package campaign

import (
	"context"
	"log/slog"
	"sync"

	"harness/internal/fleet"
	"harness/internal/library"
	"harness/internal/record"
	"harness/internal/results"
	"harness/internal/store"
)

// Manager owns the queue, and is the only writer of campaigns to the store.
type Manager struct {
	store   *store.Store
	library *library.Library
	local   *LocalHost
	log     *slog.Logger
	// coordinator is nil for a daemon without a broker.
	coordinator *fleet.Coordinator

	mu sync.Mutex
	// campaigns mirrors the store, and runs ahead of it when the disk is full.
	campaigns map[string]record.Campaign
	// active is by pool, with "" for this machine.
	active map[string]*execution
	// lastRuns is kept so that a watcher hears of a campaign's last run.
	lastRuns map[string]*results.JudgedRun
	// deletedOrders has the orders of deleted campaigns, which workers that were cut off may still serve.
	deletedOrders map[string]bool
	// changed is closed and replaced at each change.
	changed chan struct{}
}

// NewManager loads the queue. A campaign that was running goes on when Run is called.
func NewManager(s *store.Store, lib *library.Library, local *LocalHost, log *slog.Logger) (*Manager, error) {
	stored, err := s.Campaigns()
	if err != nil {
		return nil, err
	}
	m := &Manager{
		store: s, library: lib, local: local, log: log, changed: make(chan struct{}),
		campaigns:     map[string]record.Campaign{},
		active:        map[string]*execution{},
		lastRuns:      map[string]*results.JudgedRun{},
		deletedOrders: map[string]bool{},
	}
	for _, c := range stored {
		if c.State == record.Running {
			c.State = record.Queued
		}
		if c.Workload == "" {
			// The first store format did not keep it. A file that cannot be read says so when its campaign runs.
			if resolved, _, err := lib.Resolved(c.Name); err == nil {
				c.Workload = resolved.Settings()
				err = s.Save(c)
				log.Debug("workload noted", "name", c.Name, "error", err)
			}
		}
		m.campaigns[c.Name] = c
	}
	wanted, err := m.wantedInputs()
	if err != nil {
		return nil, err
	}
	return m, local.machine.KeepInputs(wanted)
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
			reason, err := x.run(running)
			x.conclude(reason, err, running.Err() != nil)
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
	m.saveAndPublish(first)
	x := &execution{manager: m, name: first.Name, pool: first.Pool, daemon: daemon, cancel: cancel, done: make(chan struct{})}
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

// saveAndPublish publishes a state even if it cannot be stored; a restart would derive it again. It needs m.mu.
func (m *Manager) saveAndPublish(c record.Campaign) {
	if err := m.store.Save(c); err != nil {
		m.log.Error("cannot store a campaign's state", "name", c.Name, "error", err)
	}
	m.publish(c)
}
