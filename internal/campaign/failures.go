package campaign

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"harness/internal/record"
)

// streaks counts each host's faults since its last sound run. A lost trial has no host, so any sound run ends a streak of those.
type streaks map[string]int

// extend enters a run, which its tally holds already, and returns its host's streak.
func (s streaks) extend(run record.Run, t *tally) int {
	switch {
	case run.Fault == nil, run.Fault.Kind == record.NoSteadyMean:
		// An unsteady run is the workload's doing, on a host that works.
		s[run.Host], s[""] = 0, 0
	case len(t.sound) > 0 || t.faults == 1:
		// A configuration that has only ever failed counts once, as the fault may be its own.
		s[run.Host]++
	}
	return s[run.Host]
}

// dismiss goes on without the host of a run that ended a streak of faults, and fails if it was the last.
func (m *Manager) dismiss(ctx context.Context, x *execution, s *strategist, environment record.Environment, crew crew, last record.Run) error {
	excuses := s.ledger.excuses
	if slices.Contains(excuses.Dismissed, last.Host) {
		return nil
	}
	if done, err := crew.Dismiss(ctx, last.Host); err != nil || !done {
		return cmp.Or(err, fmt.Errorf("%d runs in a row were failed or invalid; mend the cause and resume. The last, on %s: %w",
			s.experiment.Measure.MaxFailures, cmp.Or(last.Host, "no host"), last.Fault))
	}
	m.log.Warn("worker dismissed", "name", x.name, "host", last.Host, "reason", last.Fault.Reason)
	excuses.Dismissed = append(slices.Clone(excuses.Dismissed), last.Host)
	l, err := m.replay(s.experiment, environment, excuses)
	if err != nil {
		return err
	}
	s.ledger = l
	m.revise(x, s.update)
	return nil
}
