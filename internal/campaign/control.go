package campaign

import (
	"cmp"
	"fmt"
	"time"

	"harness/internal/record"
	"harness/internal/refusal"
)

// Pause abandons the trials in progress, and returns once their hosts are clean.
func (m *Manager) Pause(name string) (Status, error) { return m.halt(name, record.Paused) }

// Cancel is like Pause, but ends the campaign. Its runs stay.
func (m *Manager) Cancel(name string) (Status, error) { return m.halt(name, record.Cancelled) }

func (m *Manager) halt(name string, state record.State) (Status, error) {
	x, err := m.change(name, func(c *record.Campaign) error {
		if c.State.Ended() && c.State != state {
			return refusal.Conflict(fmt.Errorf("%s has ended already: it is %s", name, c.State))
		}
		c.State, c.Message = state, ""
		return nil
	})
	if err != nil {
		return Status{}, err
	}
	if x != nil {
		x.cancel()
		<-x.done
	}
	return m.Status(name)
}

// change stores an edited state, and returns the campaign's execution if it has one.
func (m *Manager) change(name string, edit func(*record.Campaign) error) (*execution, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	c, ok := m.campaigns[name]
	if !ok {
		return nil, m.library.NotACampaign(name)
	}
	if err := edit(&c); err != nil {
		return nil, err
	}
	if err := m.store.Save(c); err != nil {
		return nil, err
	}
	m.publish(c)
	return m.executing(c), nil
}

// Resume queues a campaign again. Each field of the goal that is set replaces the campaign's.
func (m *Manager) Resume(name string, goal record.Goal) (Status, error) {
	return m.requeue(name, func(old record.Goal) record.Goal {
		return record.Goal{
			TargetError: cmp.Or(goal.TargetError, old.TargetError),
			Samples:     cmp.Or(goal.Samples, old.Samples),
			Time:        cmp.Or(goal.Time, old.Time),
		}
	})
}

func (m *Manager) requeue(name string, revise func(record.Goal) record.Goal) (Status, error) {
	_, err := m.change(name, func(c *record.Campaign) error {
		goal := revise(c.Goal)
		switch {
		case c.State == record.Running || c.State == record.Queued:
			return refusal.Conflict(fmt.Errorf("%s is %s already; follow it with `harnessctl watch %s`", name, c.State, name))
		case c.State == record.Completed && goal == c.Goal:
			return refusal.Conflict(fmt.Errorf("%s has completed; to go on, give it a larger budget or a tighter target, or measure again under another name", name))
		}
		if err := goal.Check(c.Strategy); err != nil {
			return refusal.BadInput(err)
		}
		if c.State == record.Failed || c.Dismissed != nil {
			c.IgnoredFaults = record.IgnoredFaults{IgnoredThrough: c.Runs}
		}
		c.State, c.Goal, c.QueuedAt = record.Queued, goal, time.Now()
		c.StopReason, c.Message, c.Log = "", "", ""
		return nil
	})
	if err != nil {
		return Status{}, err
	}
	return m.Status(name)
}
