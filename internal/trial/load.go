package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"harness/internal/actuator"
	"harness/internal/collector"
	"harness/internal/engine"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/steady"
	"harness/internal/workload"
)

// loadSteps measures a workload that keeps a server busy, from its first transaction to its last.
type loadSteps struct {
	*trial
	server engine.Server
	driver workload.Load
	// started is when the first transaction was sent.
	started time.Time
	// first is from just before that, and last is the latest snapshot that the server answered for.
	first, last snapshot
	// recent is the snapshots since the newest that is older than the server's lag.
	recent []snapshot
	// unsettled says why the warm-up ended before the server had settled, if it did.
	unsettled string
	window    *window
}

// A snapshot is the server's counters beside the kernel's.
type snapshot struct {
	at     time.Time
	server engine.Counters
	kernel actuator.Usage
	// uncounted is the most of the kernel's reads that the server's counters may not hold yet.
	uncounted quantity.Bytes
}

func (c snapshot) reading() steady.Reading {
	return steady.Reading{At: c.at, Written: c.kernel.Written, Logged: c.server.Logged, Debt: c.server.Debt}
}

// ask takes a snapshot, unless the server stays silent for a time.
func (s *loadSteps) ask(ctx context.Context, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	counters, err := s.server.Counters(ctx)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	at := time.Now()
	usage, err := s.actuators.usage()
	s.remember(snapshot{at: at, server: counters, kernel: usage})
	return err
}

func (s *loadSteps) remember(now snapshot) {
	s.recent = append(s.recent, now)
	for len(s.recent) > 1 && now.at.Sub(s.recent[1].at) >= now.server.Lag {
		s.recent = s.recent[1:]
	}
	now.uncounted = now.kernel.Read - s.recent[0].kernel.Read
	s.last = now
}

// demand is for a server that has no limit to excuse a silence.
func (s *loadSteps) demand(ctx context.Context) error { return hungIfLate(s.ask(ctx, answerTimeout)) }

// poll keeps the last snapshot if the server is too starved to answer.
func (s *loadSteps) poll(ctx context.Context) error {
	const timeout = 2 * time.Second
	if err := s.ask(ctx, timeout); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}

// writeLimit is 0 for none.
func (s *loadSteps) writeLimit() quantity.Bandwidth {
	storage := s.actuators.storage()
	// An operation moves about one page.
	byOperations := quantity.Bandwidth(storage.IOPS) * quantity.Bandwidth(s.last.server.PageSize)
	if storage.Write == 0 || byOperations > 0 && byOperations < storage.Write {
		return byOperations
	}
	return storage.Write
}

func (s *loadSteps) writes(before, after snapshot) steady.Writes {
	return steady.WritesBetween(before.reading(), after.reading(), s.writeLimit())
}

// drive lets transactions run for a span, and reports their rate each second.
func (s *loadSteps) drive(ctx context.Context, phase Phase, span time.Duration) error {
	for end := time.Now().Add(span); time.Until(end) > 0; {
		since, before := time.Now(), s.driver.Commits()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.driver.Failed():
			return workload.ErrFailed
		case <-time.After(min(time.Second, time.Until(end))):
		}
		s.reportRate(phase, float64(s.driver.Commits()-before)/time.Since(since).Seconds())
		if err := s.tendCache(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *loadSteps) reportRate(phase Phase, perSecond float64) {
	if s.driver.Throughput() == workload.TpmC {
		s.report(Activity{Phase: phase, TpmC: new(60 * perSecond)})
	} else {
		s.report(Activity{Phase: phase, TPS: &perSecond})
	}
}

func (s *loadSteps) settle(ctx context.Context) error {
	if s.company != nil {
		if err := s.await(ctx, s.company.started); err != nil {
			return err
		}
	}
	err := s.warmUp(ctx)
	if err == nil && s.company != nil {
		// The window opens with a snapshot, once every tenant is ready.
		if err = cmp.Or(s.await(ctx, s.company.settled), s.await(ctx, s.company.ready)); err == nil {
			err = s.poll(ctx)
		}
	}
	if err != nil {
		return err
	}
	if err := s.actuators.verify(); err != nil {
		return changed("the warm-up", err)
	}
	return s.fitCache(0)
}

func (s *loadSteps) measure(ctx context.Context) (collector.Trace, error) {
	s.openWindow()
	var err error
	if s.timing.AutoDuration {
		err = s.driveUntilTrusted(ctx)
	} else {
		err = s.driveFixed(ctx)
	}
	extended := s.company != nil && !s.window.cyclic
	if err == nil && extended {
		err = s.await(ctx, s.company.measured)
	}
	err = cmp.Or(err, s.closeWindow())
	// An automatic window closes on a reading of its own.
	if err == nil && (extended || !s.timing.AutoDuration) {
		err = s.poll(ctx)
	}
	if err == nil && s.company != nil {
		// No tenant's load or limits may end while another's window is open.
		err = cmp.Or(s.await(ctx, s.company.measured), s.await(ctx, s.company.closed))
	}
	return s.window.trace, err
}

func (s *loadSteps) finish(ctx context.Context, trace collector.Trace, proof error) error {
	w, atClose := s.window, s.last
	proof = cmp.Or(proof, s.cacheHeld(trace.Last))
	if err := s.demand(ctx); err != nil {
		return err
	}
	if err := s.driver.Stop(answerTimeout); err != nil {
		return err
	}
	s.noteWork()
	s.noteCounts()
	// A starved server may have answered too early or too late for its counters to describe the window.
	after, margin := s.last, w.closed.Sub(w.opened)/10
	if w.opened.Sub(w.before.at) < margin && atClose.at.Sub(w.closed).Abs() < margin {
		after = atClose
		maps.Copy(s.result.Metrics, poolMetrics(w.counts, w.before, after))
	}
	unsteady := s.judgeSteadiness(cmp.Or(s.unsettled, w.doubt, s.writes(w.before, after).Unsustainable()))
	if w.counts.Errors > 0 {
		s.result.Warnings = append(s.result.Warnings, record.Warning{
			Kind: record.Conflicts, Message: fmt.Sprintf("%d transactions were given up after repeated lock conflicts", w.counts.Errors),
		})
	}
	limited := driverLimit(s.result.Run, w.lastQueue, w.lastQueue.Since(w.firstQueue.Service), s.cores)
	return cmp.Or(s.bypassed(w.before, after), proof, limited, s.judgeQueue(), unsteady)
}

// noteCounts replaces the metrics with the window's.
func (s *loadSteps) noteCounts() {
	metrics, detail := s.driver.Report(s.window.counts)
	s.result.Metrics, s.result.TPCC, s.result.Load = metrics, detail.TPCC, detail.Load
}

func poolMetrics(window record.Window, before, after snapshot) map[string]float64 {
	requests := float64(after.server.PageRequests - before.server.PageRequests)
	if requests <= 0 || window.Transactions == 0 {
		return nil
	}
	return map[string]float64{
		workload.PoolMissRatio: float64(after.server.PageMisses-before.server.PageMisses) / requests,
		// The snapshots lie just outside the window, so both sides are taken as rates.
		workload.PageLatency: 1e6 * window.Busy.Seconds() / window.Seconds / (requests / after.at.Sub(before.at).Seconds()),
	}
}
