package campaign

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"harness/internal/builtin"
	"harness/internal/library"
	"harness/internal/record"
	"harness/internal/refusal"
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
		Created: now, QueuedAt: now, Goal: e.Sampling.Goal, Spellings: e.Space.Spellings(),
		Progress: record.Progress{
			Configurations: plan.Configurations, RunsLeft: plan.LikelyRuns,
			TrialTime: time.Duration(plan.TrialSeconds * float64(time.Second)),
		},
	}
	err = m.create(c, submission, e.Defaults)
	if errors.Is(err, store.ErrExists) {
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
		file, err := m.local.machine.OpenInput(input.SHA256)
		if err != nil {
			return refusal.BadInput(fmt.Errorf("the daemon does not have input %s; send it first, or run the experiment file again", input.Path))
		}
		file.Close()
	}
	if len(submission.Legacy) > 0 {
		defer m.library.Transfers().Begin()()
	}
	// A campaign that failed without measuring anything gives its name to its mended file.
	if old := m.campaigns[c.Name]; old.State == record.Failed && old.Runs == old.Failed {
		if err := m.remove(c.Name); err != nil {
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
	stored, old, err := m.library.Experiment(name)
	if err != nil {
		return Status{}, library.NameTaken(name)
	}
	e, err := builtin.ParseFor(submission.Source, submission.Pool, stored.Defaults)
	if err != nil {
		return Status{}, library.NameTaken(name)
	}
	if err := e.Guide(submission.Templates); err != nil {
		return Status{}, library.NameTaken(name)
	}
	// The texts of the templates stand for what was made of them.
	stored.Guidance, e.Guidance = nil, nil
	stored.Sampling.Goal, old.Source = e.Sampling.Goal, submission.Source
	if !reflect.DeepEqual(stored, e) || !reflect.DeepEqual(old, submission) {
		return Status{}, library.NameTaken(name)
	}
	return m.requeue(name, func(record.Goal) record.Goal { return e.Sampling.Goal })
}
