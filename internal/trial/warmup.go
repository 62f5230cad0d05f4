package trial

import (
	"cmp"
	"context"
	"errors"
	"time"

	"harness/internal/quantity"
	"harness/internal/steady"
)

const (
	// settleSpan is how long throughput must hold still before a fixed window opens.
	settleSpan = 12 * time.Second
	// briefSettleSpan is enough before an automatic window, which finds a slower change itself.
	briefSettleSpan                   = 2 * time.Second
	settleTolerance quantity.Fraction = 0.1
	windowTolerance quantity.Fraction = 0.15
	// pollTimeout bounds a question to a server that its limits may have stalled.
	pollTimeout = 2 * time.Second
)

// warmUp starts the transactions and applies the limits. It returns the last
// checkpoint before the window, and why the server had not settled, if it had not.
func (s *session) warmUp(ctx context.Context) (last checkpoint, unsettled string, err error) {
	if last, err = s.promptCheckpoint(ctx); err != nil {
		return last, "", err
	}
	if err := s.fitCache(s.startupGrowth()); err != nil {
		return last, "", err
	}
	s.started = time.Now()
	measure := s.experiment.Measure
	s.report(Activity{Phase: Warming})
	if measure.AutoWarmup {
		s.driver.Start()
		if last, err = s.fillPool(ctx, s.started.Add(measure.Warmup/3)); err != nil {
			return last, "", err
		}
		return s.settle(ctx, last, s.started.Add(measure.Warmup))
	}
	if err := s.rig.limit(); err != nil {
		return last, "", err
	}
	s.driver.Start()
	if err := s.drive(ctx, Warming, measure.Warmup); err != nil {
		return last, "", err
	}
	last, err = s.poll(ctx, last)
	return last, "", err
}

// poll takes a checkpoint, or keeps the last one if the server is too starved to answer.
func (s *session) poll(ctx context.Context, last checkpoint) (checkpoint, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	c, err := s.checkpoint(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return last, nil
	}
	return c, err
}

// fillPool runs without limits, which warms in seconds a pool that would take minutes under them.
func (s *session) fillPool(ctx context.Context, deadline time.Time) (last checkpoint, err error) {
	var cached []quantity.Bytes
	for len(cached) == 0 || !steady.Warm(cached) && time.Until(deadline) > time.Second/2 {
		if err := s.drive(ctx, Warming, time.Second); err != nil {
			return last, err
		}
		if last, err = s.promptCheckpoint(ctx); err != nil {
			return last, err
		}
		cached = append(cached, last.server.Cached)
	}
	return last, nil
}

// settle applies the limits, and waits until both throughput and write debt hold still.
func (s *session) settle(ctx context.Context, last checkpoint, deadline time.Time) (_ checkpoint, unsettled string, err error) {
	if err := s.rig.limit(); err != nil {
		return last, "", err
	}
	still, debt := settleSpan, steady.Writes.Unsustainable
	if s.experiment.Measure.AutoDuration {
		// That window waits for a redo log that is filling, and measures its cycles.
		still, debt = briefSettleSpan, steady.Writes.Repaying
	}
	// A low cap shortens the span, so that a short trial can settle at all.
	span := max(1, int(min(still, time.Until(deadline)*2/3).Seconds()))
	history := []checkpoint{last}
	for {
		if err := s.drive(ctx, Settling, time.Second); err != nil {
			return last, "", err
		}
		if last, err = s.poll(ctx, last); err != nil {
			return last, "", err
		}
		history = append(history, last)
		capped := time.Until(deadline) < time.Second/2
		if len(history) <= span+1 && !capped {
			continue
		}
		series := s.driver.Result().Series
		earlier := history[max(0, len(history)-1-span)]
		doubt := cmp.Or(steady.Drift(series[max(0, len(series)-span):], settleTolerance), debt(s.writes(earlier, last)))
		if doubt == "" {
			return last, "", nil
		}
		if capped {
			return last, "the warm-up reached its cap: " + doubt, nil
		}
	}
}
