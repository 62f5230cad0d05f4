package campaign

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"harness/internal/experiment"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/store"
	"harness/internal/trial"
)

// Plan is what an experiment would take.
type Plan struct {
	Name           string              `json:"name"`
	Strategy       experiment.Strategy `json:"strategy"`
	Metric         string              `json:"metric"`
	Server         string              `json:"server,omitempty"`
	Legacy         []string            `json:"legacy,omitempty"`
	Configurations int                 `json:"configurations"`
	// Samples is the most that will be measured; a target error may stop it sooner.
	Samples int `json:"samples"`
	// Runs and Seconds are with the fewest repeats, and MaxRuns and MaxSeconds with the most.
	Runs    int `json:"runs"`
	MaxRuns int `json:"max_runs"`
	// The times are 0 where a trial's length cannot be known.
	TrialSeconds float64        `json:"trial_seconds"`
	Seconds      float64        `json:"estimated_seconds"`
	MaxSeconds   float64        `json:"max_estimated_seconds"`
	Disk         quantity.Bytes `json:"disk_bytes"`
	// Pool and Workers are set for a campaign on a pool, whose times are for that many workers.
	Pool    string `json:"pool,omitempty"`
	Workers int    `json:"workers,omitempty"`
}

// Plan checks an experiment against this machine, and measures nothing.
func (m *Manager) Plan(ctx context.Context, submission record.Submission) (Plan, error) {
	_, plan, err := m.plan(ctx, submission)
	return plan, err
}

func (m *Manager) plan(ctx context.Context, submission record.Submission) (*experiment.Experiment, Plan, error) {
	e, err := experiment.ParseFor(submission.Source, submission.Pool)
	if err != nil {
		return nil, Plan{}, refusal{ErrRefused, err}
	}
	legacy, err := m.resolveLegacy(e, submission, true)
	if err != nil {
		return nil, Plan{}, refusal{ErrRefused, err}
	}
	needs, hosts, err := m.needs(ctx, e, submission)
	if err != nil {
		return nil, Plan{}, refusal{ErrRefused, err}
	}
	plan := estimate(e, needs, hosts)
	for _, data := range legacy {
		plan.Legacy = append(plan.Legacy, data.Name)
	}
	return e, plan, nil
}

func (m *Manager) needs(ctx context.Context, e *experiment.Experiment, submission record.Submission) (_ trial.Needs, hosts int, _ error) {
	if e.Pool() != "" {
		return m.poolNeeds(ctx, e)
	}
	bench, err := trial.NewBench(ctx, m.machine, e, submission.Inputs)
	if err != nil {
		return trial.Needs{}, 0, err
	}
	return bench.Needs, 1, nil
}

// estimate counts an experiment's runs, and their time on so many hosts.
func estimate(e *experiment.Experiment, needs trial.Needs, hosts int) Plan {
	goal, samples := e.Sampling.Goal, planned(e, e.Sampling.Goal)
	within := func(repeats int) (int, float64) {
		runs := samples * repeats
		if needs.Trial == 0 {
			return runs, 0
		}
		if goal.Time > 0 {
			runs = min(runs, max(1, int(goal.Time/needs.Trial)))
		}
		return runs, math.Round(needs.Setup.Seconds() + math.Ceil(float64(runs)/float64(hosts))*needs.Trial.Seconds())
	}
	plan := Plan{
		Name: e.Name, Strategy: e.Sampling.Strategy, Metric: e.Metric, Server: needs.Server, Configurations: len(e.Configs),
		Samples: samples, TrialSeconds: needs.Trial.Round(100 * time.Millisecond).Seconds(), Disk: needs.Disk,
	}
	if e.Pool() != "" {
		plan.Pool, plan.Workers = e.Pool(), hosts
	}
	plan.Runs, plan.Seconds = within(e.Measure.Repeats.Min)
	plan.MaxRuns, plan.MaxSeconds = within(e.Measure.Repeats.Max)
	return plan
}

// Submit queues a new campaign. A file that differs from a stopped campaign's
// only in its target or budget continues that campaign.
func (m *Manager) Submit(ctx context.Context, submission record.Submission) (Status, error) {
	e, plan, err := m.plan(ctx, submission)
	if err != nil {
		return Status{}, err
	}
	now := time.Now()
	c := record.Campaign{
		Name: e.Name, State: record.Queued, Strategy: e.Sampling.Strategy, Metric: e.Metric, Seed: e.Seed, Pool: e.Pool(),
		Created: now, QueuedAt: now, Goal: e.Sampling.Goal,
		Progress: record.Progress{Configurations: plan.Configurations, RunsLeft: plan.Runs, TrialTime: time.Duration(plan.TrialSeconds * float64(time.Second))},
	}
	if err = m.create(c, submission); errors.Is(err, store.ErrExists) {
		return m.resubmit(e, submission)
	} else if err != nil {
		return Status{}, err
	}
	return m.Status(c.Name)
}

func (m *Manager) create(c record.Campaign, submission record.Submission) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	// A campaign that failed without measuring anything gives its name to its mended file.
	if old := m.campaigns[c.Name]; old.State == record.Failed && old.Runs == old.Failed {
		if err := m.forget(c.Name); err != nil {
			return err
		}
	}
	if err := m.store.Create(c, submission); err != nil {
		return err
	}
	m.publish(c)
	return nil
}

func (m *Manager) resubmit(e *experiment.Experiment, submission record.Submission) (Status, error) {
	old, stored, err := m.experiment(e.Name)
	if err == nil {
		stored.Sampling.Goal, old.Source = e.Sampling.Goal, submission.Source
	}
	if err != nil || !reflect.DeepEqual(stored, e) || !reflect.DeepEqual(old, submission) {
		return Status{}, nameTaken(e.Name)
	}
	return m.requeue(e.Name, func(experiment.Goal) experiment.Goal { return e.Sampling.Goal })
}

func nameTaken(name string) error {
	return refusal{ErrConflict, fmt.Errorf("a different campaign or dataset named %s exists already; choose another name, or `harnessctl delete %s`", name, name)}
}

// experiment reads back what a campaign was started with.
func (m *Manager) experiment(name string) (record.Submission, *experiment.Experiment, error) {
	submission, err := m.store.Submission(name)
	if err != nil {
		return submission, nil, err
	}
	e, err := experiment.ParseFor(submission.Source, submission.Pool)
	return submission, e, err
}

// Delete removes a dataset for good, with its campaign if that has stopped.
func (m *Manager) Delete(name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c, ok := m.campaigns[name]; ok && (c.State == record.Queued || m.status(c).State == record.Running) {
		return refusal{ErrConflict, fmt.Errorf("%s has not stopped; cancel it first", name)}
	}
	if err := m.forget(name); err != nil {
		return err
	}
	return m.sweepInputs()
}

// sweepInputs deletes the input files that no campaign names. It needs m.mu.
func (m *Manager) sweepInputs() error {
	var wanted []record.Input
	for name := range m.campaigns {
		submission, err := m.store.Submission(name)
		if err != nil {
			return err
		}
		wanted = append(wanted, submission.Inputs...)
	}
	return m.machine.KeepInputs(wanted)
}

// forget needs m.mu.
func (m *Manager) forget(name string) error {
	if err := m.store.Delete(name); errors.Is(err, store.ErrNotFound) {
		return notFound(name)
	} else if err != nil {
		return err
	}
	delete(m.campaigns, name)
	delete(m.lastRuns, name)
	m.notify()
	return nil
}
