package campaign

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"harness/internal/experiment"
	"harness/internal/fleet"
	"harness/internal/record"
	"harness/internal/results"
	"harness/internal/schedule"
	"harness/internal/store"
	"harness/internal/testbed"
	"harness/internal/trial"
	"harness/internal/workload"
)

// An Executor makes trials: on the daemon's own machine, or on a pool of workers.
type Executor interface {
	// Slots is how many trials it can make at once, just now.
	Slots() int
	Start(context.Context, record.Trial) error
	// Next waits for a result, or returns nil once the slots are no longer so many.
	Next(ctx context.Context, slots int) (*fleet.Delivery, error)
	// Dismiss keeps trials from a host, unless no other would be left to make them.
	Dismiss(ctx context.Context, host string) (bool, error)
}

// A loop runs one trial at a time on each available host, and stores each result, until the scheduler says to stop.
type loop struct {
	*execution
	experiment  *experiment.Experiment
	environment record.Environment
	executor    Executor
	spec        schedule.Spec
	scheduler   *schedule.Scheduler

	results *results.Set
	pending schedule.Pending
	streaks results.FaultStreaks
	// model is from the latest decision that took one.
	model    *record.Model
	history  record.ErrorHistory
	findings []record.Finding
}

// newLoop goes on from the campaign's stored runs.
func newLoop(x *execution, e *experiment.Experiment, setup record.Setup, executor Executor) (*loop, error) {
	c := x.campaign()
	stored, err := x.manager.library.Results(e, setup.Environment, c.IgnoredFaults)
	if err != nil {
		return nil, err
	}
	spec := specOf(e, c.Goal, setup.Legacy)
	return &loop{
		execution: x, experiment: e, environment: setup.Environment, executor: executor,
		spec: spec, scheduler: schedule.New(spec), results: stored, streaks: results.FaultStreaks{}, history: c.ErrorHistory,
	}, nil
}

// adopt waits for the trials that the executor has from before the daemon last stopped.
func (l *loop) adopt(trials []record.Trial) {
	for _, t := range trials {
		if !l.results.Has(t) {
			l.pending.Add(t)
		}
	}
}

func (l *loop) measure(ctx context.Context) (record.StopReason, error) {
	l.revise(l.withProgress)
	freeHost := ""
	for {
		slots := l.executor.Slots()
		stop, err := l.startTrials(ctx, slots, freeHost)
		if err != nil {
			return "", err
		}
		l.revise(l.withModel)
		if stop != "" {
			return stop, nil
		}
		freeHost, err = l.awaitRun(ctx, slots)
		if err != nil {
			return "", err
		}
	}
}

// startTrials fills the slots, the first with the free host in mind.
func (l *loop) startTrials(ctx context.Context, slots int, freeHost string) (record.StopReason, error) {
	// One trial may wait in the queue of a pool that has no worker just now.
	for l.pending.Len() < max(1, slots) {
		decision, err := l.scheduler.Next(l.results, &l.pending, freeHost)
		if err != nil {
			return "", err
		}
		l.noteModel(decision.Model)
		l.findings = decision.Findings
		if decision.Trial == nil {
			return decision.Stop, nil
		}
		if err := l.executor.Start(ctx, *decision.Trial); err != nil {
			return "", err
		}
		l.pending.Add(*decision.Trial)
		freeHost = ""
	}
	return "", nil
}

// awaitRun stores the next result, and names the host that it frees. It names none if the slots changed first.
func (l *loop) awaitRun(ctx context.Context, slots int) (freeHost string, err error) {
	delivery, err := l.executor.Next(ctx, slots)
	if delivery == nil || err != nil {
		return "", err
	}
	if !l.pending.Complete(delivery.Trial) {
		l.manager.log.Info("second result of a trial dropped", "name", l.name, "host", delivery.Result.Host)
		delivery.Done()
		return "", nil
	}
	result, err := l.compareWithEarlier(delivery)
	if err == nil {
		err = l.commit(result)
	}
	delivery.Done()
	if err != nil {
		return "", err
	}
	return result.Host, l.checkFaults(ctx, result.Run)
}

// compareWithEarlier refuses a result of other guests or files than the earlier runs, and marks one of other units or another release.
func (l *loop) compareWithEarlier(delivery *fleet.Delivery) (trial.Result, error) {
	result := delivery.Result
	if l.results.GuestsChanged(result.Run) {
		return result, fmt.Errorf("on %s, %w", result.Host, testbed.ErrChanged)
	}
	if err := l.results.CheckFiles(result.Run); err != nil {
		return result, fmt.Errorf("on %s, %w", result.Host, err)
	}
	result.Fault = cmp.Or(result.Fault, l.results.UnitFault(result.Run))
	if began := l.environment.HarnessVersion; delivery.Version != began {
		result.Warnings = append(result.Warnings, record.Warning{
			Kind:    record.Upgraded,
			Message: fmt.Sprintf("measured by harness %s, in a campaign that began under %s", delivery.Version, began),
		})
	}
	return result, nil
}

// commit makes a run durable before anyone hears of it.
func (l *loop) commit(result trial.Result) error {
	verdict := l.results.Add(result.Run)
	m := l.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	c := l.withProgress(m.campaigns[l.name])
	if err := m.store.Append(c, store.Entry(result)); err != nil {
		return err
	}
	l.current = nil
	m.lastRuns[l.name] = &results.JudgedRun{Number: c.Runs, Verdict: verdict, Run: result.Run}
	m.publish(c)
	if result.Fault != nil {
		m.log.Warn("run rejected", "name", c.Name, "run", c.Runs, "status", verdict.Status, "reason", verdict.Reason)
	}
	return nil
}

// checkFaults fails a campaign whose command gave no metric at its first run, and dismisses a host that fails run after run.
func (l *loop) checkFaults(ctx context.Context, run record.Run) error {
	e := l.experiment
	if run.Fault != nil && run.Fault.Kind == record.NoMetric && e.Mode == workload.ToItsEnd && l.results.Runs() == 1 {
		return run.Fault
	}
	if l.streaks.Extend(l.results, run) < e.Measure.MaxFailures {
		return nil
	}
	return l.dismiss(ctx, run)
}

// dismiss goes on without the host of a run, and fails if there is no other host.
func (l *loop) dismiss(ctx context.Context, last record.Run) error {
	ignored := l.results.Rules().Ignored
	if slices.Contains(ignored.Dismissed, last.Host) {
		return nil
	}
	dismissed, err := l.executor.Dismiss(ctx, last.Host)
	if err != nil {
		return err
	}
	if !dismissed {
		return fmt.Errorf("%d runs in a row were failed or invalid; mend the cause and resume. The last, on %s: %w",
			l.experiment.Measure.MaxFailures, cmp.Or(last.Host, "no host"), last.Fault)
	}
	m := l.manager
	m.log.Warn("worker dismissed", "name", l.name, "host", last.Host, "reason", last.Fault.Reason)
	ignored.Dismissed = append(slices.Clone(ignored.Dismissed), last.Host)
	l.results, err = m.library.Results(l.experiment, l.environment, ignored)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	// The library judges runs by the stored state, so the dismissal cannot wait for the next run.
	m.saveAndPublish(l.withProgress(m.campaigns[l.name]))
	return nil
}

// noteModel takes a decision's model, which may be nil.
func (l *loop) noteModel(model *record.Model) {
	l.model = cmp.Or(model, l.model)
	if model == nil || model.EstimatedError == nil || model.LikelyError == nil {
		return
	}
	l.history = l.history.With(record.ErrorPoint{
		Runs: l.results.Runs(), Spent: l.results.Spent(), Estimated: *model.EstimatedError, Likely: *model.LikelyError,
	})
}

func (l *loop) withModel(c record.Campaign) record.Campaign {
	c.Model, c.ErrorHistory, c.Findings = cmp.Or(l.model, c.Model), l.history, l.findings
	// Only a target makes the runs left depend on the model.
	if l.spec.Goal.TargetError > 0 {
		return l.withProgress(c)
	}
	return c
}

func (l *loop) withProgress(c record.Campaign) record.Campaign {
	p := l.spec.Progress(l.results)
	p.TrialTime, p.Model = cmp.Or(p.TrialTime, c.TrialTime), c.Model
	p.RunsLeft = l.spec.RunsLeft(l.results, p, l.history)
	c.Progress, c.IgnoredFaults = p, l.results.Rules().Ignored
	return c
}
