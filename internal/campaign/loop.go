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
	"harness/internal/fleet"
	"harness/internal/record"
	"harness/internal/store"
	"harness/internal/trial"
)

// A crew makes trials: the daemon's own machine, or a pool of workers.
type crew interface {
	// Slots is how many trials may be in flight now.
	Slots() int
	Start(context.Context, fleet.Trial) error
	// Next waits for a result, or returns nil once the slots are no longer so many.
	Next(ctx context.Context, slots int) (*fleet.Delivery, error)
	// Dismiss keeps trials from a host, unless no other would be left to make them.
	Dismiss(ctx context.Context, host string) (bool, error)
}

// execute runs a campaign until it stops, fails or is interrupted.
func (m *Manager) execute(ctx context.Context, x *execution) (record.StopReason, error) {
	submission, e, err := m.experiment(x.name)
	if err != nil {
		return "", err
	}
	m.reporter(x, nil)(trial.Activity{Phase: trial.Preparing})
	if e.Pool() != "" {
		return m.executeOnPool(ctx, x, e, submission)
	}
	return m.executeHere(ctx, x, e, submission)
}

// fixSetup stores the setup at a campaign's first start.
func (m *Manager) fixSetup(e *experiment.Experiment, submission record.Submission, now record.Environment) (setup record.Setup, err error) {
	setup.Environment = now
	if setup.Legacy, err = m.resolveLegacy(e, submission, false); err != nil {
		return setup, err
	}
	return setup, m.store.SaveSetup(e.Name, setup)
}

// measureAll keeps the crew's slots full. Outstanding trials are those that it has from before.
func (m *Manager) measureAll(ctx context.Context, x *execution, e *experiment.Experiment, setup record.Setup, crew crew, outstanding []fleet.Trial) (record.StopReason, error) {
	c := m.campaign(x.name)
	l, err := m.replay(e, setup.Environment, c.IgnoredFaults)
	if err != nil {
		return "", err
	}
	s := newStrategist(l, c.Goal, setup.Legacy)
	for _, t := range outstanding {
		s.launch(t)
	}
	m.revise(x, s.update)
	for failures, freed := (streaks{}), ""; ; {
		slots := crew.Slots()
		reason, err := s.fill(ctx, crew, slots, freed)
		if err != nil {
			return "", err
		}
		m.revise(x, s.withModel)
		if reason != "" {
			return reason, nil
		}
		delivery, err := crew.Next(ctx, slots)
		if freed = ""; err != nil {
			return "", err
		} else if delivery == nil {
			continue
		}
		result := delivery.Result
		if !s.land(delivery.Trial) {
			m.log.Info("second result of a trial dropped", "name", x.name, "host", result.Host)
			delivery.Done()
			continue
		}
		if err := cmp.Or(l.sameGuests(result.Run), s.ledger.baseline.sameFiles(result.Run)); err != nil {
			delivery.Done()
			return "", err
		}
		result.Fault = cmp.Or(result.Fault, s.ledger.baseline.unitFault(result.Run))
		if began := setup.Environment.HarnessVersion; delivery.Version != began {
			result.Warnings = append(result.Warnings, record.Warning{Kind: record.Upgraded, Message: fmt.Sprintf("measured by harness %s, in a campaign that began under %s", delivery.Version, began)})
		}
		t, err := m.commit(x, s, result)
		if delivery.Done(); err != nil {
			return "", err
		}
		if result.Fault != nil && result.Fault.Kind == record.NoMetric && e.Command != nil && s.ledger.totals.Runs == 1 {
			return "", result.Fault
		}
		if freed = result.Host; failures.extend(result.Run, t) >= e.Measure.MaxFailures {
			if err := m.dismiss(ctx, x, s, setup.Environment, crew, result.Run); err != nil {
				return "", err
			}
		}
	}
}

// fill starts trials until the slots are full, the first with the freed host in
// mind. It gives a reason only when there is nothing to start and nothing to wait for.
func (s *strategist) fill(ctx context.Context, crew crew, slots int, freed string) (record.StopReason, error) {
	// One trial may wait in the queue of a pool that has no worker just now.
	for ; s.flights.count < max(1, slots); freed = "" {
		config, reason, err := s.next(freed)
		if config == nil || err != nil {
			if s.flights.count > 0 {
				reason = ""
			}
			return reason, err
		}
		t := fleet.Trial{Config: config, Seed: s.seedFor(config)}
		if err := crew.Start(ctx, t); err != nil {
			return "", err
		}
		s.launch(t)
	}
	return "", nil
}

// revise publishes a change that the next stored run or state will make durable.
func (m *Manager) revise(x *execution, edit func(record.Campaign) record.Campaign) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.publish(edit(m.campaigns[x.name]))
}

func (s *strategist) withModel(c record.Campaign) record.Campaign {
	c.Model = cmp.Or(s.model, c.Model)
	return c
}

// update brings a campaign's progress up to the ledger's.
func (s *strategist) update(c record.Campaign) record.Campaign {
	p := s.ledger.progress(planned(s.experiment, s.goal))
	p.TrialTime, p.Model = cmp.Or(p.TrialTime, c.TrialTime), c.Model
	p.Hosts, p.Borrowed = s.ledger.hostShares(), len(borrow(s.experiment, s.ledger.samples))
	c.Progress, c.IgnoredFaults = p, s.ledger.excuses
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
	x.current, m.lastRuns[x.name] = nil, &JudgedRun{Number: c.Runs, Verdict: verdict, Run: result.Run}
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
		c.State, c.Message = record.Failed, err.Error()
		if fault, ok := errors.AsType[*record.Fault](err); ok {
			c.Log = fault.Log
		}
	}
	if x.untidy != nil {
		c.Message = strings.TrimPrefix(fmt.Sprintf("%s; the host may not be as it was found: %v", c.Message, x.untidy), "; ")
	}
	delete(m.active, x.pool)
	m.keep(c)
	close(x.done)
	m.log.Info("campaign stopped", "name", c.Name, "state", c.State, "runs", c.Runs, "message", c.Message)
}
