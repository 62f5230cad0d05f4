package campaign

import (
	"context"
	"errors"
	"fmt"

	"harness/internal/experiment"
	"harness/internal/fleet"
	"harness/internal/record"
	"harness/internal/store"
	"harness/internal/testbed"
	"harness/internal/trial"
	"harness/internal/version"
)

// executeHere runs a campaign on the daemon's own machine.
func (m *Manager) executeHere(ctx context.Context, x *execution, e *experiment.Experiment, submission record.Submission) (record.StopReason, error) {
	m.host.Lock()
	defer m.host.Unlock()
	bench, err := trial.NewBench(ctx, m.machine, e, submission.Inputs)
	if err != nil {
		return "", err
	}
	defer func() { x.untidy = bench.Close(ctx) }()
	now, err := bench.Prepare(ctx, m.reporter(x, nil))
	if err != nil {
		return "", err
	}
	setup, err := m.store.Setup(e.Name)
	if errors.Is(err, store.ErrNotFound) {
		setup, err = m.fixSetup(e, submission, now)
	}
	if err != nil {
		return "", err
	}
	if then := setup.Environment.System(); then != now.System() {
		return "", fmt.Errorf("its runs were made on %s, and this is %s; measure under a new name, with this dataset as its legacy", then, now.System())
	}
	if setup.Environment.GuestStamp != now.GuestStamp {
		return "", testbed.ErrChanged
	}
	if changed := setup.Environment.Programs.Check(now.Programs); changed != nil && m.hasSoundRuns(e.Name) {
		return "", changed
	} else if changed != nil || setup.Environment.Programs == nil && now.Programs != nil {
		setup.Environment.Programs = now.Programs
		if err := m.store.SaveSetup(e.Name, setup); err != nil {
			return "", err
		}
	}
	return m.measureAll(ctx, x, e, setup, &ownMachine{manager: m, execution: x, bench: bench}, nil)
}

// hasSoundRuns is false for a campaign whose program may still be mended, as no number rests on it.
func (m *Manager) hasSoundRuns(name string) bool {
	c := m.campaign(name)
	return c.Runs > c.Failed+c.Invalid
}

// ownMachine is a crew of one, which makes a trial while it is being waited for.
type ownMachine struct {
	manager   *Manager
	execution *execution
	bench     *trial.Bench
	queued    fleet.Trial
}

func (*ownMachine) Slots() int { return 1 }

func (*ownMachine) Dismiss(context.Context, string) (bool, error) { return false, nil }

func (o *ownMachine) Start(_ context.Context, t fleet.Trial) error {
	o.queued = t
	return nil
}

func (o *ownMachine) Next(ctx context.Context, _ int) (*fleet.Delivery, error) {
	m := o.manager
	release, err := m.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	overlapped := m.transfers.watch()
	result, err := o.bench.Measure(ctx, o.queued.Config, o.queued.Seed, m.reporter(o.execution, o.queued.Config))
	if err != nil {
		release()
		return nil, err
	}
	if overlapped() {
		result.Warnings = append(result.Warnings, record.Warning{Kind: record.SharedDisk, Message: "a backup, an import, an upload, a deletion or a report used the disk during the trial"})
	}
	return &fleet.Delivery{Trial: o.queued, Result: result, Version: version.String(), Done: release}, nil
}

func (m *Manager) takeTurn(ctx context.Context) (release func(), err error) {
	select {
	case m.turn <- struct{}{}:
		return func() { <-m.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// BetweenTrials runs work while no trial runs on this host. The next trial waits for it.
func (m *Manager) BetweenTrials(ctx context.Context, work func() error) error {
	release, err := m.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	return work()
}

// Exclusively runs work while no campaign measures on this host, or refuses.
func (m *Manager) Exclusively(work func(*testbed.Machine)) error {
	if !m.host.TryLock() {
		return refusal{ErrConflict, errors.New("a campaign is measuring, and this would disturb it; pause it first")}
	}
	defer m.host.Unlock()
	return m.BetweenTrials(context.Background(), func() error { work(m.machine); return nil })
}
