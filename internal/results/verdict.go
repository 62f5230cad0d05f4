package results

import (
	"errors"
	"iter"

	"harness/internal/record"
)

// RunStatus says whether a run counts and, if not, in what way it went wrong.
type RunStatus string

// Only accepted runs reach a sample.
const (
	Accepted  RunStatus = "accepted"
	Outlier   RunStatus = "outlier"
	Unsteady  RunStatus = "unsteady"
	Saturated RunStatus = "saturated"
	Invalid   RunStatus = "invalid"
	Failed    RunStatus = "failed"
)

func faultStatus(fault *record.Fault) RunStatus {
	switch fault.Kind {
	case record.Invalid:
		return Invalid
	case record.NoSteadyMean:
		return Unsteady
	case record.Saturated:
		return Saturated
	default:
		return Failed
	}
}

// Verdict is derived from all of a configuration's runs, so a later run can change it.
type Verdict struct {
	Status RunStatus `json:"status"`
	Reason string    `json:"reason,omitempty"`
}

// JudgedRun is a run with its place in the campaign, from 1, and its verdict.
type JudgedRun struct {
	Number int `json:"run"`
	Verdict
	record.Run
	record.Detail
}

var errReplaced = errors.New("the campaign was replaced while it was being read")

// A Cursor gives their verdicts to a set's runs, as the caller reads them again in order.
type Cursor struct {
	set    *Set
	number int
	// sound counts each group's sound runs so far.
	sound map[*Group]int
}

// Cursor starts before the first run.
func (s *Set) Cursor() *Cursor { return &Cursor{set: s, sound: map[*Group]int{}} }

// Done says that the set holds no more runs. Any others were stored after it was made.
func (c *Cursor) Done() bool { return c.number >= c.set.Runs() }

// Judge takes the next run.
func (c *Cursor) Judge(run record.Run, detail record.Detail) (JudgedRun, error) {
	run = failIfTooLarge(run)
	group := c.set.byKey[run.Config.Key()]
	index := c.sound[group]
	if group == nil || run.Fault == nil && index >= len(group.sound) {
		return JudgedRun{}, errReplaced
	}
	c.number++
	if run.Fault == nil {
		c.sound[group]++
	}
	return JudgedRun{c.number, group.verdict(run, index), run, detail}, nil
}

// NoLimitReached says that there are accepted runs, and that none of them used up a limit.
// It reads only as far as the first that did.
func NoLimitReached(runs iter.Seq2[JudgedRun, error]) (bool, error) {
	anyAccepted := false
	for run, err := range runs {
		if err != nil {
			return false, err
		}
		if run.Status != Accepted {
			continue
		}
		if run.Bottleneck != record.NoBottleneck && run.Bottleneck != record.HostCPU {
			return false, nil
		}
		anyAccepted = true
	}
	return anyAccepted, nil
}
