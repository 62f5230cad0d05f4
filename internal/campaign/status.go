package campaign

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"harness/internal/dataset"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/results"
	"harness/internal/store"
	"harness/internal/trial"
)

// Status is a campaign as it stands.
type Status struct {
	record.Campaign
	// Remaining is the likely time left, within the budgets.
	Remaining time.Duration `json:"remaining_ns"`
	Current   *Current      `json:"current,omitempty"`
	// Trials is all the work in progress on a pool, of which Current is the first.
	Trials []Current `json:"trials,omitempty"`
	// LastRun has the verdict that it got when it was made.
	LastRun  *results.JudgedRun `json:"last_run,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`
	// Host and Size are given in a list. Host is the machine that it began on, and Size the room that it takes in the store.
	Host string         `json:"host,omitempty"`
	Size quantity.Bytes `json:"size_bytes,omitempty"`
	// Environment is given for one campaign at a time, once it has started.
	Environment *record.Environment `json:"environment,omitempty"`
}

// Current is the work in progress. Its Config is nil before the first trial, and empty where there is no space.
type Current struct {
	trial.Activity
	Config  dataset.Config `json:"config,omitzero"`
	Started time.Time      `json:"started"`
	// Host is the worker's name, on a pool.
	Host string `json:"host,omitempty"`
}

// Status reports one campaign, without reading its runs.
func (m *Manager) Status(name string) (Status, error) {
	status, _, err := m.observe(name)
	if err != nil {
		return status, err
	}
	setup, err := m.store.Setup(name)
	if errors.Is(err, store.ErrNotFound) {
		return status, nil
	}
	status.Environment = &setup.Environment
	return status, err
}

func (m *Manager) observe(name string) (Status, <-chan struct{}, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	c, ok := m.campaigns[name]
	if !ok {
		return Status{}, nil, m.library.NotACampaign(name)
	}
	return m.status(c), m.changed, nil
}

// status needs m.mu.
func (m *Manager) status(c record.Campaign) Status {
	s := Status{Campaign: c, Warnings: warnings(c), LastRun: m.lastRuns[c.Name]}
	hosts := 1
	if x := m.executing(c); x != nil {
		// A campaign has not stopped until its hosts are clean.
		s.State, s.Current = record.Running, x.current
		if c.Pool != "" {
			hosts = max(1, s.addWorkers(m.Workers()))
		}
		if c.Pool != "" && m.coordinator != nil {
			s.Message = cmp.Or(m.coordinator.Trouble(), s.Message)
		}
	}
	if s.State.Ended() {
		return s
	}
	s.Remaining = time.Duration(c.RunsLeft) * c.TrialTime
	if c.Goal.Time > 0 {
		s.Remaining = min(s.Remaining, c.Goal.Time-c.Spent)
	}
	s.Remaining /= time.Duration(hosts)
	if s.Current != nil && s.Current.Config != nil {
		s.Remaining -= min(time.Since(s.Current.Started), c.TrialTime)
	}
	s.Remaining = max(0, s.Remaining)
	return s
}

// Watch sends a status at each change until the campaign ends. A slow receiver misses changes and holds up nothing.
func (m *Manager) Watch(ctx context.Context, name string, send func(Status) error) error {
	for {
		status, changed, err := m.observe(name)
		if err != nil {
			return err
		}
		if err := send(status); err != nil || status.State.Ended() {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		}
	}
}

// Imported is the state that List gives a dataset with no campaign behind it.
const Imported record.State = "imported"

// List reports the imported datasets, then the campaigns, oldest first.
func (m *Manager) List() ([]Status, error) {
	list := []Status{}
	for data, err := range m.library.Imported() {
		if err != nil {
			return nil, err
		}
		progress := record.Progress{Configurations: data.Samples, Samples: data.Samples}
		list = append(list, Status{Campaign: record.Campaign{Name: data.Name, State: Imported, Metric: data.Metric, Progress: progress}})
	}
	queue, _ := m.Queue()
	list = append(list, queue...)
	for i := range list {
		var err error
		if list[i].Host, list[i].Size, err = m.library.Whereabouts(list[i].Name); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// Queue reports the campaigns, oldest first, with a channel that is closed at
// the next change. It reads only memory, so it may be called during a trial.
func (m *Manager) Queue() ([]Status, <-chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	queue := make([]Status, 0, len(m.campaigns))
	for _, c := range slices.SortedFunc(maps.Values(m.campaigns), record.OldestFirst) {
		queue = append(queue, m.status(c))
	}
	return queue, m.changed
}
