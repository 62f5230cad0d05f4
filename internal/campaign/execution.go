package campaign

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/library"
	"harness/internal/record"
	"harness/internal/remedy"
	"harness/internal/trial"
)

// An execution is a campaign from when it leaves the queue until its hosts are clean again.
type execution struct {
	manager    *Manager
	name, pool string
	// daemon ends only when the daemon stops, while cancel ends this campaign's own context.
	daemon context.Context
	cancel context.CancelFunc
	done   chan struct{}
	// current needs the manager's mutex.
	current    *Current
	cleanupErr error
}

// run measures until the campaign stops, fails or is interrupted.
func (x *execution) run(ctx context.Context) (record.StopReason, error) {
	e, submission, err := x.manager.library.Experiment(x.name)
	if err != nil {
		return "", err
	}
	x.reporter(nil)(trial.Activity{Phase: trial.Preparing})
	if e.Pool() != "" {
		return x.runOnPool(ctx, e, submission)
	}
	return x.runLocally(ctx, e, submission)
}

func (x *execution) campaign() record.Campaign {
	x.manager.mu.Lock()
	defer x.manager.mu.Unlock()
	return x.manager.campaigns[x.name]
}

// hasSoundRuns is false for a campaign whose program may still be mended, as no number rests on it.
func (x *execution) hasSoundRuns() bool {
	c := x.campaign()
	return c.Runs > c.Failed+c.Invalid
}

// createSetup stores the setup at a campaign's first start.
func (x *execution) createSetup(e *experiment.Experiment, submission record.Submission, now record.Environment) (record.Setup, error) {
	legacy, err := x.manager.library.Legacy(library.LegacyRequest{Experiment: e, Files: submission.Legacy})
	if err != nil {
		return record.Setup{}, err
	}
	setup := record.Setup{Environment: now, Legacy: legacy}
	return setup, x.manager.store.SaveSetup(x.name, setup)
}

// revise publishes a change that the next stored run or state will make durable.
func (x *execution) revise(edit func(record.Campaign) record.Campaign) {
	m := x.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	m.publish(edit(m.campaigns[x.name]))
}

// reporter publishes what a trial on the daemon's own machine is doing.
func (x *execution) reporter(config dataset.Config) func(trial.Activity) {
	started := time.Now()
	return func(activity trial.Activity) {
		x.manager.mu.Lock()
		defer x.manager.mu.Unlock()
		x.current = &Current{Activity: activity, Config: config, Started: started}
		x.manager.notify()
	}
}

// conclude sets the state that an execution ends in, once the host is clean.
func (x *execution) conclude(reason record.StopReason, err error, interrupted bool) {
	m := x.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	c := m.campaigns[x.name]
	if err == nil && c.Samples == 0 {
		err = errors.New("no run was accepted")
		if last := m.lastRuns[x.name]; last != nil && last.Fault != nil {
			err = fmt.Errorf("%w. The last: %w", err, last.Fault)
		}
	}
	switch {
	case c.State != record.Running:
		// Whoever paused or cancelled it has set the state.
	case err == nil:
		c.State, c.StopReason, c.RunsLeft = record.Completed, reason, 0
		c.Message = explainStop(c)
	case interrupted:
		c.State = record.Queued
	case errors.Is(err, syscall.ENOSPC):
		c.State, c.Message = record.Paused, fmt.Sprintf("the disk is full: %v; then run `harnessctl resume %s`", err, c.Name)
	default:
		c.State, c.Message = record.Failed, remedy.Add(err).Error()
		if fault, ok := errors.AsType[*record.Fault](err); ok {
			c.Log = fault.Log
		}
	}
	if x.cleanupErr != nil {
		c.Message = strings.TrimPrefix(fmt.Sprintf("%s; the host may not be as it was found: %v", c.Message, x.cleanupErr), "; ")
	}
	delete(m.active, x.pool)
	m.saveAndPublish(c)
	close(x.done)
	m.log.Info("campaign stopped", "name", c.Name, "state", c.State, "runs", c.Runs, "message", c.Message)
}
