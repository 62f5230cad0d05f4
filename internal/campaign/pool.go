package campaign

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"harness/internal/experiment"
	"harness/internal/fleet"
	"harness/internal/record"
	"harness/internal/store"
	"harness/internal/trial"
	"harness/internal/workload"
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
		return m.deletedOrders[order.ID] || known && orderID(c) == order.ID && c.State != record.Queued && m.executing(c) == nil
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
func poolNeeds(ctx context.Context, coordinator *fleet.Coordinator, e *experiment.Experiment) (needs trial.Needs, workers int, err error) {
	if coordinator == nil {
		return needs, 0, errNoBroker
	}
	living, err := coordinator.Living(ctx, e.Pool())
	if err == nil && len(living) == 0 {
		err = fmt.Errorf("pool %s has no workers; start `harnessd --join %[1]s` on its hosts, or see `harnessctl workers` for the pools that there are", e.Pool())
	}
	if e.Mode == workload.Timed {
		needs.Trial = trial.DrivingTime(e.Measure) + time.Second
	}
	return needs, len(living), err
}

// runOnPool runs the campaign on workers.
func (x *execution) runOnPool(ctx context.Context, e *experiment.Experiment, submission record.Submission) (record.StopReason, error) {
	m := x.manager
	if m.coordinator == nil {
		return "", errNoBroker
	}
	c := x.campaign()
	order := fleet.Order{
		ID: orderID(c), Campaign: x.name, Pool: e.Pool(), Dismissed: c.Dismissed, Mixed: e.Workers.Mixed,
		Source: submission.Source, Defaults: e.Defaults, Templates: submission.Templates, Inputs: submission.Inputs,
	}
	setup, err := m.store.Setup(e.Name)
	if err == nil {
		if setup.Environment.Programs != nil && !x.hasSoundRuns() {
			setup.Environment.Programs = nil
			err = m.store.SaveSetup(e.Name, setup)
		}
		order.Kind, order.Programs = setup.Environment.Kind(), setup.Environment.Programs
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return "", err
	}
	session, err := m.coordinator.Open(ctx, order, m.local.machine.OpenInput)
	defer x.endSession(session)
	if err != nil {
		return "", err
	}
	if order.Kind == "" {
		environment, err := session.Enrol(ctx)
		if err != nil {
			return "", err
		}
		setup, err = x.createSetup(e, submission, environment)
		if err != nil {
			return "", err
		}
		if err := session.Admit(ctx, environment); err != nil {
			return "", err
		}
	}
	m.mu.Lock()
	x.current = nil
	m.mu.Unlock()
	l, err := newLoop(x, e, setup, session)
	if err != nil {
		return "", err
	}
	l.adopt(session.Outstanding)
	return l.measure(ctx)
}

// endSession lets the workers finish if the daemon is only stopping, so that it finds their results when it is back.
func (x *execution) endSession(session *fleet.Session) {
	if x.daemon.Err() != nil && x.campaign().State == record.Running {
		session.Leave()
		return
	}
	x.cleanupErr = session.Withdraw(x.daemon)
}
