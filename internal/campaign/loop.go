package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/record"
	"harness/internal/store"
	"harness/internal/trial"
)

// A measurer makes one trial: configuration in, run out.
type measurer func(ctx context.Context, config dataset.Config, seed uint64, report func(trial.Activity)) (trial.Result, error)

// execute runs a campaign until it stops, fails or is interrupted.
func (m *Manager) execute(ctx context.Context, x *execution) (record.StopReason, error) {
	submission, e, err := m.experiment(x.name)
	if err != nil {
		return "", err
	}
	m.reporter(x, nil)(trial.Activity{Phase: trial.Preparing})
	bench, err := trial.NewBench(ctx, m.machine, e, submission.Inputs)
	if err != nil {
		return "", err
	}
	defer func() { x.untidy = bench.Close(ctx) }()
	environment, err := bench.Prepare(ctx, m.reporter(x, nil))
	if err != nil {
		return "", err
	}
	setup, err := m.fixSetup(e, submission, environment)
	if err != nil {
		return "", err
	}
	return m.measureAll(ctx, x, e, setup, bench.Measure)
}

// fixSetup stores the setup at a campaign's first start, and holds later starts to it.
func (m *Manager) fixSetup(e *experiment.Experiment, submission record.Submission, now record.Environment) (record.Setup, error) {
	setup, err := m.store.Setup(e.Name)
	if errors.Is(err, store.ErrNotFound) {
		setup = record.Setup{Environment: now}
		if setup.Legacy, err = m.resolveLegacy(e, submission, false); err != nil {
			return setup, err
		}
		return setup, m.store.SaveSetup(e.Name, setup)
	}
	describe := func(v record.Environment) string {
		return fmt.Sprintf("%d cores of %s, Linux %s, cgroup v%d, %s", v.Host.Cores, v.Host.CPUModel, v.Host.Kernel, v.CgroupVersion, cmp.Or(v.Server, "no server"))
	}
	if then := describe(setup.Environment); err == nil && then != describe(now) {
		err = fmt.Errorf("its runs were made on %s, and this is %s; measure under a new name, with this dataset as its legacy", then, describe(now))
	}
	return setup, err
}

func (m *Manager) measureAll(ctx context.Context, x *execution, e *experiment.Experiment, setup record.Setup, measure measurer) (record.StopReason, error) {
	m.mu.Lock()
	c := m.campaigns[x.name]
	m.mu.Unlock()
	l, err := m.replay(e, setup.Environment, c.ExcusedThrough)
	if err != nil {
		return "", err
	}
	s := newStrategist(l, c.Goal, setup.Legacy)
	for failures := 0; ; {
		config, reason, err := s.next()
		if err != nil {
			return "", err
		}
		m.mu.Lock()
		m.publish(s.update(m.campaigns[x.name]))
		m.mu.Unlock()
		if config == nil {
			return reason, nil
		}
		overlapped := m.transfers.watch()
		result, err := measure(ctx, config, s.seedFor(config), m.reporter(x, config))
		if err != nil {
			return "", err
		}
		if overlapped() {
			result.Warnings = append(result.Warnings, record.Warning{Kind: record.SharedDisk, Message: "a backup, an import or an upload of inputs used the disk during the trial"})
		}
		t, err := m.commit(x, s, result)
		if err != nil {
			return "", err
		}
		switch {
		case result.Fault == nil:
			failures = 0
		case result.Fault.Kind == record.NoMetric && e.Command != nil && s.ledger.totals.Runs == 1:
			return "", result.Fault
		case len(t.sound) > 0 || t.faults == 1:
			// A configuration that has only ever failed counts once, as the fault may be its own.
			failures++
		}
		if failures >= e.Measure.MaxFailures {
			return "", fmt.Errorf("%d runs in a row were failed or invalid; mend the cause and resume. The last: %w", failures, result.Fault)
		}
	}
}

// update brings a campaign's progress up to the ledger's.
func (s *strategist) update(c record.Campaign) record.Campaign {
	p := s.ledger.progress(planned(s.experiment, s.goal))
	p.TrialTime, p.Model = cmp.Or(p.TrialTime, c.TrialTime), cmp.Or(s.model, c.Model)
	c.Progress = p
	return c
}

// commit makes a run durable before anyone hears of it.
func (m *Manager) commit(x *execution, s *strategist, result trial.Result) (*tally, error) {
	t, verdict := s.ledger.record(result.Run)
	m.mu.Lock()
	defer m.mu.Unlock()
	c := s.update(m.campaigns[x.name])
	if err := m.store.Append(c, store.Entry(result)); err != nil {
		return nil, err
	}
	x.last = &JudgedRun{Number: c.Runs, Verdict: verdict, Run: result.Run}
	m.publish(c)
	if result.Fault != nil {
		m.log.Warn("run rejected", "name", c.Name, "run", c.Runs, "status", verdict.Status, "reason", verdict.Reason)
	}
	return t, nil
}

func (m *Manager) reporter(x *execution, config dataset.Config) func(trial.Activity) {
	started := time.Now()
	return func(activity trial.Activity) {
		m.mu.Lock()
		defer m.mu.Unlock()
		x.current = &Current{Activity: activity, Config: config, Started: started}
		m.notify()
	}
}

// conclude sets the state that an execution ends in, once the host is clean.
func (m *Manager) conclude(x *execution, reason record.StopReason, err error, interrupted bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	c := m.campaigns[x.name]
	if err == nil && c.Samples == 0 {
		if err = errors.New("no run was accepted"); x.last != nil && x.last.Fault != nil {
			err = fmt.Errorf("%w. The last: %w", err, x.last.Fault)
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
		c.State, c.Message = record.Failed, err.Error()
		if fault, ok := errors.AsType[*record.Fault](err); ok {
			c.Log = fault.Log
		}
	}
	if x.untidy != nil {
		c.Message = strings.TrimPrefix(fmt.Sprintf("%s; the host may not be as it was found: %v", c.Message, x.untidy), "; ")
	}
	m.active, m.previous = nil, x
	m.keep(c)
	close(x.done)
	m.log.Info("campaign stopped", "name", c.Name, "state", c.State, "runs", c.Runs, "message", c.Message)
}
