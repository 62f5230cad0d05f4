package campaign

import (
	"context"
	"errors"
	"fmt"
	"time"

	"harness/internal/builtin"
	"harness/internal/record"
	"harness/internal/refusal"
	"harness/internal/store"
)

// Submit queues a new campaign, or lets the stopped campaign of that name grow.
func (m *Manager) Submit(ctx context.Context, submission record.Submission) (Status, error) {
	e, err := readSubmission(m.library, &submission)
	if err != nil {
		return Status{}, refusal.BadInput(err)
	}
	plan, err := m.plan(ctx, e, submission, nil)
	if err != nil {
		return Status{}, err
	}
	resolved, err := builtin.Kinds().Resolve(submission, e.Defaults)
	if err != nil {
		return Status{}, err
	}
	now := time.Now()
	c := record.Campaign{
		Name: e.Name, State: record.Queued, Strategy: e.Sampling.Strategy, Metric: e.Metric, Seed: e.Seed, Pool: e.Pool(),
		Created: now, QueuedAt: now, Goal: e.Sampling.Goal, Spellings: e.Space.Spellings(), Workload: resolved.Settings(),
		Progress: record.Progress{
			Configurations: plan.Configurations, RunsLeft: plan.LikelyRuns,
			TrialTime: time.Duration(plan.TrialSeconds * float64(time.Second)),
		},
	}
	if e.Tenancy != nil {
		c.Tenancy = &e.Tenancy.Tenancy
	}
	err = m.create(c, submission, e.Defaults)
	if errors.Is(err, store.ErrExists) {
		return m.grow(e.Name, submission)
	} else if err != nil {
		return Status{}, err
	}
	return m.Status(c.Name)
}

func (m *Manager) create(c record.Campaign, submission record.Submission, defaults record.Defaults) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, input := range submission.AllInputs() {
		file, err := m.local.machine.OpenInput(input.SHA256)
		if err != nil {
			return refusal.BadInput(fmt.Errorf("the daemon does not have input %s; send it first, or run the experiment file again", input.Path))
		}
		file.Close()
	}
	if len(submission.Legacy) > 0 {
		defer m.library.Transfers().Begin()()
	}
	if givesWay(m.campaigns[c.Name]) {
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

// givesWay says that a campaign failed without measuring anything, and so gives its name to its mended file.
func givesWay(c record.Campaign) bool { return c.State == record.Failed && c.Runs == c.Failed }

func (m *Manager) grow(name string, submission record.Submission) (Status, error) {
	growth, err := m.library.Grow(name, submission)
	if err != nil {
		return Status{}, err
	}
	e := growth.Experiment
	_, err = m.change(name, func(c *record.Campaign) error {
		if err := requeue(c, e.Sampling.Goal, growth.Changed); err != nil {
			return err
		}
		c.Configurations, c.Spellings = len(e.Configs), e.Space.Spellings()
		c.Widened = c.Widened || growth.Added > 0 && c.Runs > 0
		return m.store.Revise(*c, submission)
	})
	if err != nil {
		return Status{}, err
	}
	return m.Status(name)
}
