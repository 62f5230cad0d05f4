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
	_, err := m.change(name, func(c *record.Campaign) error {
		return requeue(c, record.Goal{
			TargetError: cmp.Or(goal.TargetError, c.Goal.TargetError),
			Samples:     cmp.Or(goal.Samples, c.Goal.Samples),
			Time:        cmp.Or(goal.Time, c.Goal.Time),
		}, false)
	})
	if err != nil {
		return Status{}, err
	}
	return m.Status(name)
}

// requeue refuses a completed campaign, unless its goal is new or it has grown.
func requeue(c *record.Campaign, goal record.Goal, grown bool) error {
	switch {
	case c.State == record.Running || c.State == record.Queued:
		return refusal.Conflict(fmt.Errorf("%s is %s already; follow it with `harnessctl watch %[1]s`", c.Name, c.State))
	case c.State == record.Completed && goal == c.Goal && !grown:
		return refusal.Conflict(fmt.Errorf("%s has completed; to go on, %s. To measure again, use another name", c.Name, waysOn(*c)))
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
}

func waysOn(c record.Campaign) string {
	switch c.StopReason {
	case record.SampleBudget, record.TimeBudget:
		return "give it a larger budget"
	case record.TargetMet:
		return "give it a tighter target"
	default:
		return fmt.Sprintf("run its file with more levels or repeats; `harnessctl show %s` prints that", c.Name)
	}
}
