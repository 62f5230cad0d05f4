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
	"harness/internal/version"
)

// runLocally runs the campaign on the daemon's own machine.
func (x *execution) runLocally(ctx context.Context, e *experiment.Experiment, submission record.Submission) (record.StopReason, error) {
	host := x.manager.local
	host.reserved.Lock()
	defer host.reserved.Unlock()
	bench, needs, err := host.openBench(ctx, e, submission)
	if err != nil {
		return "", err
	}
	defer func() { x.cleanupErr = bench.Close(ctx) }()
	x.revise(func(c record.Campaign) record.Campaign { c.Caveats = needs.Caveats; return c })
	now, err := bench.Prepare(ctx, x.reporter(nil))
	if err != nil {
		return "", err
	}
	setup, err := x.localSetup(e, submission, now)
	if err != nil {
		return "", err
	}
	l, err := newLoop(x, e, setup, &localExecutor{host: host, execution: x, bench: bench})
	if err != nil {
		return "", err
	}
	return l.measure(ctx)
}

// localSetup returns the campaign's setup, and refuses a machine that is no longer as it says.
func (x *execution) localSetup(e *experiment.Experiment, submission record.Submission, now record.Environment) (record.Setup, error) {
	setup, err := x.manager.store.Setup(x.name)
	if errors.Is(err, store.ErrNotFound) {
		return x.createSetup(e, submission, now)
	} else if err != nil {
		return setup, err
	}
	if x.campaign().Widened && now.HasServersOf(setup.Environment) {
		setup.Environment.Server = now.Server
	}
	then := setup.Environment
	programChanged := then.Programs.Check(now.Programs)
	switch {
	case then.System() != now.System():
		return setup, fmt.Errorf("its runs were made on %s, and this is %s; measure under a new name, with this dataset as its legacy",
			then.System(), now.System())
	case then.GuestStamp != now.GuestStamp:
		return setup, testbed.ErrChanged
	case programChanged != nil && x.hasSoundRuns():
		return setup, programChanged
	case programChanged != nil, then.Programs == nil && now.Programs != nil, x.campaign().Widened:
		setup.Environment.Programs = now.Programs
		return setup, x.manager.store.SaveSetup(x.name, setup)
	}
	return setup, nil
}

// localExecutor has one slot, and makes the trial in it while Next is waiting.
type localExecutor struct {
	host      *LocalHost
	execution *execution
	bench     bench
	queued    record.Trial
}

func (*localExecutor) Slots() int { return 1 }

func (*localExecutor) Dismiss(context.Context, string) (bool, error) { return false, nil }

func (e *localExecutor) Start(_ context.Context, t record.Trial) error {
	e.queued = t
	return nil
}

func (e *localExecutor) Next(ctx context.Context, _ int) (*fleet.Delivery, error) {
	release, err := e.host.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	overlapped := e.host.transfers.Watch()
	result, err := e.bench.Measure(ctx, e.queued.Config, e.queued.Seed, e.execution.reporter(e.queued.Config))
	if err != nil {
		release()
		return nil, err
	}
	if overlapped() {
		result.Warnings = append(result.Warnings, record.Warning{
			Kind:    record.SharedDisk,
			Message: "a backup, an import, an upload, a deletion or a report used the disk during the trial",
		})
	}
	return &fleet.Delivery{Trial: e.queued, Result: result, Version: version.String(), Done: release}, nil
}
