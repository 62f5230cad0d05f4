package campaign

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"harness/internal/experiment"
	"harness/internal/record"
	"harness/internal/store"
)

// Submit queues a new campaign. A file that differs from a stopped campaign's
// only in its target or budget continues that campaign.
func (m *Manager) Submit(ctx context.Context, submission record.Submission) (Status, error) {
	e, plan, err := m.plan(ctx, &submission)
	if err != nil {
		return Status{}, err
	}
	now := time.Now()
	c := record.Campaign{
		Name: e.Name, State: record.Queued, Strategy: e.Sampling.Strategy, Metric: e.Metric, Seed: e.Seed, Pool: e.Pool(),
		Created: now, QueuedAt: now, Goal: e.Sampling.Goal,
		Progress: record.Progress{Configurations: plan.Configurations, RunsLeft: plan.Runs, TrialTime: time.Duration(plan.TrialSeconds * float64(time.Second))},
	}
	if err = m.create(c, submission, e.Defaults); errors.Is(err, store.ErrExists) {
		return m.resubmit(e.Name, submission)
	} else if err != nil {
		return Status{}, err
	}
	return m.Status(c.Name)
}

func (m *Manager) create(c record.Campaign, submission record.Submission, defaults record.Defaults) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, input := range submission.Inputs {
		file, err := m.machine.OpenInput(input.SHA256)
		if err != nil {
			return refusal{ErrRefused, fmt.Errorf("the daemon does not have input %s; send it first, or run the experiment file again", input.Path)}
		}
		file.Close()
	}
	if len(submission.Legacy) > 0 {
		defer m.transfers.begin()()
	}
	// A campaign that failed without measuring anything gives its name to its mended file.
	if old := m.campaigns[c.Name]; old.State == record.Failed && old.Runs == old.Failed {
		if err := m.forget(c.Name); err != nil {
			return err
		}
	}
	if err := m.store.Create(c, submission, defaults); err != nil {
		return err
	}
	m.publish(c)
	return nil
}

// resubmit reads the file under the stored campaign's defaults, which hold for as long as that campaign does.
func (m *Manager) resubmit(name string, submission record.Submission) (Status, error) {
	old, stored, err := m.experiment(name)
	if err != nil {
		return Status{}, nameTaken(name)
	}
	e, err := experiment.ParseFor(submission.Source, submission.Pool, stored.Defaults)
	if err != nil {
		return Status{}, nameTaken(name)
	}
	if err := e.Guide(submission.Templates); err != nil {
		return Status{}, nameTaken(name)
	}
	// The texts of the templates stand for what was made of them.
	stored.Guidance, e.Guidance = nil, nil
	stored.Sampling.Goal, old.Source = e.Sampling.Goal, submission.Source
	if !reflect.DeepEqual(stored, e) || !reflect.DeepEqual(old, submission) {
		return Status{}, nameTaken(name)
	}
	return m.requeue(name, func(record.Goal) record.Goal { return e.Sampling.Goal })
}

func nameTaken(name string) error {
	return refusal{ErrConflict, fmt.Errorf("a different campaign or dataset named %s exists already; choose another name, or `harnessctl delete %s`", name, name)}
}

// experiment reads back what a campaign was submitted with, under the defaults of that time.
func (m *Manager) experiment(name string) (record.Submission, *experiment.Experiment, error) {
	submission, err := m.store.Submission(name)
	if err != nil {
		return submission, nil, err
	}
	defaults, err := m.store.Defaults(name)
	if err != nil {
		return submission, nil, err
	}
	e, err := experiment.ParseFor(submission.Source, submission.Pool, defaults)
	if err != nil {
		return submission, nil, err
	}
	return submission, e, e.Guide(submission.Templates)
}

// Delete removes a dataset for good, with its campaign if that has stopped.
func (m *Manager) Delete(name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c, ok := m.campaigns[name]; ok && (c.State == record.Queued || m.status(c).State == record.Running) {
		return refusal{ErrConflict, fmt.Errorf("%s has not stopped; cancel it first", name)}
	}
	if err := m.requireUnneeded(name); err != nil {
		return err
	}
	defer m.transfers.begin()()
	// An imported dataset has no submission.
	submission, _ := m.store.Submission(name)
	if err := m.forget(name); err != nil {
		return err
	}
	// Any other input may be on its way to a campaign that is yet to be submitted.
	wanted, err := m.wantedInputs()
	for _, input := range submission.Inputs {
		if err == nil && !slices.ContainsFunc(wanted, func(other record.Input) bool { return other.SHA256 == input.SHA256 }) {
			err = m.machine.DropInput(input.SHA256)
		}
	}
	return err
}

// wantedInputs lists the input files that some campaign names. It needs m.mu.
func (m *Manager) wantedInputs() (wanted []record.Input, _ error) {
	for name := range m.campaigns {
		submission, err := m.store.Submission(name)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, submission.Inputs...)
	}
	return wanted, nil
}

// forget needs m.mu.
func (m *Manager) forget(name string) error {
	if err := m.store.Delete(name); errors.Is(err, store.ErrNotFound) {
		return notFound(name)
	} else if err != nil {
		return err
	}
	if c := m.campaigns[name]; c.Pool != "" {
		m.forgotten[orderID(c)] = true
	}
	delete(m.campaigns, name)
	delete(m.lastRuns, name)
	m.notify()
	return nil
}
