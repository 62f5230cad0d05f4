package trial

import (
	"cmp"
	"context"
	"time"

	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/steady"
)

const (
	// settleSpan is how long throughput must hold still before a fixed window opens.
	settleSpan = 12 * time.Second
	// briefSettleSpan is enough before an automatic window, which finds a slower change itself.
	briefSettleSpan = 2 * time.Second

	settleTolerance quantity.Fraction = 0.1
	windowTolerance quantity.Fraction = 0.15
)

// DrivingTime is an estimate of a timed workload's warm-up and window, where throughput is neither low nor cyclic.
func DrivingTime(measure record.Measure) time.Duration {
	const filling = 6 * time.Second
	warmup, window := 2*settleSpan, measure.Duration
	if measure.AutoDuration {
		warmup, window = filling+briefSettleSpan, min(window, steady.ShortestWindow*5/4)
	}
	if !measure.AutoWarmup {
		return measure.Warmup + window
	}
	return min(measure.Warmup, warmup) + window
}

// warmUp starts the transactions and applies the limits.
func (s *loadSteps) warmUp(ctx context.Context) error {
	if err := s.demand(ctx); err != nil {
		return err
	}
	if err := s.fitCache(s.startupGrowth()); err != nil {
		return err
	}
	s.started, s.first = time.Now(), s.last
	s.report(Activity{Phase: Warming})
	if s.timing.AutoWarmup {
		s.driver.Start()
		if err := s.runUnlimited(ctx); err != nil {
			return err
		}
		return s.awaitStillness(ctx, s.started.Add(s.timing.Warmup))
	}
	if err := s.actuators.limit(); err != nil {
		return err
	}
	s.driver.Pace()
	s.driver.Start()
	left := s.timing.Warmup
	// A snapshot one lag before the end shows how much the server has yet to count.
	if lag := s.last.server.Lag; lag > 0 && lag < left {
		if err := s.drive(ctx, Warming, left-lag); err != nil {
			return err
		}
		if err := s.poll(ctx); err != nil {
			return err
		}
		left = lag
	}
	if err := s.drive(ctx, Warming, left); err != nil {
		return err
	}
	return s.poll(ctx)
}

// runUnlimited readies the pool for the limits.
func (s *loadSteps) runUnlimited(ctx context.Context) error {
	b := s.boot
	if b.warm() {
		return s.dirtyPool(ctx)
	}
	err := s.fillPool(ctx, s.started.Add(s.timing.Warmup/3))
	b.fillTime, b.filledDirty = time.Since(s.started), s.last.server.Debt.Dirty
	return err
}

// fillPool runs without limits, which warms in seconds a pool that would take minutes under them.
func (s *loadSteps) fillPool(ctx context.Context, deadline time.Time) error {
	var cached []quantity.Bytes
	for len(cached) == 0 || !steady.Warm(cached) && time.Until(deadline) > time.Second/2 {
		if err := s.drive(ctx, Warming, time.Second); err != nil {
			return err
		}
		if err := s.demand(ctx); err != nil {
			return err
		}
		cached = append(cached, s.last.server.Cached)
	}
	return nil
}

// awaitStillness applies the limits, and waits until both throughput and write debt hold still.
func (s *loadSteps) awaitStillness(ctx context.Context, deadline time.Time) error {
	if err := s.actuators.limit(); err != nil {
		return err
	}
	s.driver.Pace()
	still, debt := settleSpan, steady.Writes.Unsustainable
	if s.timing.AutoDuration {
		// That window waits for a redo log that is filling, and measures its cycles.
		still, debt = briefSettleSpan, steady.Writes.Repaying
	}
	// A low cap shortens the span, so that a short trial can settle at all.
	span := max(1, int(min(still, time.Until(deadline)*2/3).Seconds()))
	limited := time.Now()
	history := []snapshot{s.last}
	for {
		if err := s.drive(ctx, Settling, time.Second); err != nil {
			return err
		}
		// Until each connection has reported, the server's counters lack some of the work that it did without limits.
		lag := s.last.server.Lag
		reported := lag == 0 || time.Since(limited)-s.driver.LongestWait() > lag
		if err := s.poll(ctx); err != nil {
			return err
		}
		history = append(history, s.last)
		capped := time.Until(deadline) < time.Second/2
		if !reported && time.Since(limited) < answerTimeout || len(history) <= span+1 && !capped {
			continue
		}
		series := s.driver.Window().Series
		earlier := history[max(0, len(history)-1-span)]
		writes := s.writes(earlier, s.last)
		if err := s.checkWriteBound(writes); err != nil {
			return err
		}
		doubt := cmp.Or(steady.Drift(series[max(0, len(series)-span):], settleTolerance), debt(writes))
		if doubt == "" {
			return nil
		}
		if capped {
			s.unsettled = "the warm-up reached its cap: " + doubt
			return nil
		}
	}
}
