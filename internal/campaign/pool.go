package campaign

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"harness/internal/experiment"
	"harness/internal/fleet"
	"harness/internal/record"
	"harness/internal/store"
	"harness/internal/trial"
)

var errNoBroker = errors.New("the experiment names a pool of workers, and this daemon coordinates none; start it with --broker-listen or --broker, or remove workers from the file")

// Coordinate lets campaigns run on pools. It must come before Run, and leave after it.
func (m *Manager) Coordinate(ctx context.Context, broker fleet.Address, lease time.Duration) (leave func(), err error) {
	m.coordinator, err = fleet.Coordinate(ctx, broker, lease, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.notify()
	}, m.log)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	go m.revokeStaleOrders(ctx, lease)
	return func() { stop(); m.coordinator.Close() }, nil
}

func orderID(c record.Campaign) string { return strconv.FormatInt(c.Created.UnixNano(), 36) }

// revokeStaleOrders frees workers from a campaign that stopped while the broker, or this daemon, was down.
func (m *Manager) revokeStaleOrders(ctx context.Context, every time.Duration) {
	stale := func(order fleet.Order) bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		c, known := m.campaigns[order.Campaign]
		return m.forgotten[order.ID] || known && orderID(c) == order.ID && c.State != record.Queued && m.executing(c) == nil
	}
	for tick := time.Tick(every); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		for _, p := range m.coordinator.Workers() {
			if p.State != fleet.Lost && stale(fleet.Order{ID: p.Order, Campaign: p.Campaign}) {
				_ = m.coordinator.Revoke(ctx, p.Pool, stale) // It is tried again.
			}
		}
	}
}

// poolNeeds stands in for a check of the machine, which each worker makes for itself when the campaign starts.
func (m *Manager) poolNeeds(ctx context.Context, e *experiment.Experiment) (needs trial.Needs, workers int, err error) {
	if m.coordinator == nil {
		return needs, 0, errNoBroker
	}
	living, err := m.coordinator.Living(ctx, e.Pool())
	if err == nil && len(living) == 0 {
		err = fmt.Errorf("pool %s has no workers; start `harnessd --join %[1]s` on its hosts, or see `harnessctl workers` for the pools that there are", e.Pool())
	}
	if e.TPCC != nil {
		needs.Trial = trial.DrivingTime(e.Measure) + time.Second
	}
	return needs, len(living), err
}

// executeOnPool runs a campaign on workers.
func (m *Manager) executeOnPool(ctx context.Context, x *execution, e *experiment.Experiment, submission record.Submission) (record.StopReason, error) {
	if m.coordinator == nil {
		return "", errNoBroker
	}
	c := m.campaign(x.name)
	order := fleet.Order{
		ID: orderID(c), Campaign: x.name, Pool: e.Pool(), Dismissed: c.Dismissed,
		Source: submission.Source, Defaults: e.Defaults, Templates: submission.Templates, Inputs: submission.Inputs, Mixed: e.Workers.Mixed,
	}
	setup, err := m.store.Setup(e.Name)
	if err == nil {
		if setup.Environment.Programs != nil && !m.hasSoundRuns(e.Name) {
			setup.Environment.Programs = nil
			err = m.store.SaveSetup(e.Name, setup)
		}
		order.Kind, order.Programs = setup.Environment.Kind(), setup.Environment.Programs
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return "", err
	}
	session, err := m.coordinator.Open(ctx, order, m.machine.OpenInput)
	defer func() {
		// A daemon that is only stopping lets the workers finish, and finds their results when it is back.
		if x.daemon.Err() != nil && m.campaign(x.name).State == record.Running {
			session.Leave()
		} else {
			x.untidy = session.Withdraw(x.daemon)
		}
	}()
	if err != nil {
		return "", err
	}
	if order.Kind == "" {
		environment, err := session.Enrol(ctx)
		if err != nil {
			return "", err
		}
		if setup, err = m.fixSetup(e, submission, environment); err != nil {
			return "", err
		}
		if err := session.Admit(ctx, environment); err != nil {
			return "", err
		}
	}
	m.mu.Lock()
	x.current = nil
	m.mu.Unlock()
	return m.measureAll(ctx, x, e, setup, session, session.Outstanding)
}

// Worker is a member of a pool, as last heard.
type Worker struct {
	Name     string      `json:"name"`
	Pool     string      `json:"pool"`
	State    fleet.State `json:"state"`
	Hardware string      `json:"hardware"`
	Version  string      `json:"version"`
	// Message says why it is lost or refused.
	Message  string   `json:"message,omitempty"`
	Campaign string   `json:"campaign,omitempty"`
	Current  *Current `json:"current,omitempty"`
	// Runs counts the trials that it has made since it started.
	Runs int       `json:"runs"`
	Seen time.Time `json:"seen"`
}

// Workers lists the workers of every pool.
func (m *Manager) Workers() []Worker {
	workers := []Worker{}
	if m.coordinator == nil {
		return workers
	}
	for _, p := range m.coordinator.Workers() {
		w := Worker{Name: p.Name, Pool: p.Pool, State: p.State, Hardware: p.Hardware, Version: p.Version, Message: p.Message, Campaign: p.Campaign, Runs: p.Runs, Seen: p.Seen}
		if p.State == fleet.Busy {
			w.Current = &Current{Activity: p.Activity, Config: p.Config, Started: p.Started, Host: p.Name}
		}
		workers = append(workers, w)
	}
	return workers
}

// addPool completes the status of a campaign that is running on a pool, and counts the workers that serve it.
func (m *Manager) addPool(s *Status) (serving int) {
	var lost []string
	names := map[string]int{}
	for _, w := range slices.DeleteFunc(m.Workers(), func(w Worker) bool { return w.Pool != s.Pool }) {
		switch w.State {
		case fleet.Lost:
			lost = append(lost, w.Name)
		case fleet.Refused:
			s.Warnings = append(s.Warnings, fmt.Sprintf("worker %s takes no trials: %s", w.Name, w.Message))
		default:
			if names[w.Name]++; names[w.Name] == 2 {
				s.Warnings = append(s.Warnings, fmt.Sprintf("several workers are named %s, so their runs cannot be told apart; give each its own --worker-name", w.Name))
			}
			if serving++; w.Current != nil && w.Campaign == s.Name {
				s.Trials = append(s.Trials, *w.Current)
			}
		}
	}
	if len(s.Trials) > 0 {
		s.Current = &s.Trials[0]
	}
	if lost != nil {
		s.Warnings = append(s.Warnings, "lost workers: "+strings.Join(lost, ", "))
	}
	if serving == 0 {
		s.Message = fmt.Sprintf("waiting for a worker of pool %s; `harnessctl workers` shows them", s.Pool)
	}
	return serving
}
