package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"harness/internal/actuator"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/steady"
	"harness/internal/testbed"
	"harness/internal/tpcc"
)

// answerTimeout is how long a server whose limits are lifted may stay silent before it counts as hung.
const answerTimeout = 20 * time.Second

var errDriverFailed = errors.New("the driver failed")

// A session is one TPC-C trial from its first transaction to its last.
type session struct {
	*database
	rig    rig
	server *testbed.Client
	driver *tpcc.Driver
	result *Result
	report func(Activity)
	// started is when the first transaction was sent.
	started time.Time
	// touched is how much of the pool had been used at the latest checkpoint.
	touched quantity.Bytes
}

// A checkpoint is the server's counters beside the kernel's.
type checkpoint struct {
	at     time.Time
	server testbed.Counters
	kernel actuator.Usage
}

func (s *session) checkpoint(ctx context.Context) (c checkpoint, err error) {
	if c.server, err = s.server.Counters(ctx); err != nil {
		return c, err
	}
	// A page that was read and evicted again has left its memory in use.
	c.at, s.touched = time.Now(), max(c.server.Cached, c.server.Read)
	c.kernel, err = s.rig.usage()
	return c, err
}

// promptCheckpoint is for a server that has no limit to excuse a silence.
func (s *session) promptCheckpoint(ctx context.Context) (checkpoint, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	c, err := s.checkpoint(ctx)
	return c, hungIfLate(err)
}

func (c checkpoint) reading() steady.Reading {
	return steady.Reading{
		At: c.at, Written: c.kernel.Written, Logged: c.server.Logged,
		Debt: steady.Debt{Age: c.server.CheckpointAge, MaxAge: c.server.MaxCheckpointAge, Dirty: c.server.Dirty},
	}
}

// writeLimit is 0 for none.
func (s *session) writeLimit() quantity.Bandwidth {
	storage := s.rig.storage()
	// An operation moves about one page.
	byOperations := quantity.Bandwidth(storage.IOPS) * quantity.Bandwidth(16*quantity.KiB)
	if storage.Write == 0 || byOperations > 0 && byOperations < storage.Write {
		return byOperations
	}
	return storage.Write
}

func (s *session) writes(before, after checkpoint) steady.Writes {
	return steady.WritesBetween(before.reading(), after.reading(), s.writeLimit())
}

// drive lets transactions run for a span, and reports their rate each second.
func (s *session) drive(ctx context.Context, phase Phase, span time.Duration) error {
	for end := time.Now().Add(span); time.Until(end) > 0; {
		since, before := time.Now(), s.driver.NewOrders()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.driver.Failed():
			return errDriverFailed
		case <-time.After(min(time.Second, time.Until(end))):
		}
		s.report(Activity{Phase: phase, TpmC: new(float64(s.driver.NewOrders()-before) / time.Since(since).Minutes())})
		if err := s.fitCache(0); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) run(ctx context.Context) error {
	before, unsettled, err := s.warmUp(ctx)
	if err != nil {
		return err
	}
	if err := s.rig.verify(); err != nil {
		return changed("the warm-up", err)
	}
	if err := s.fitCache(0); err != nil {
		return err
	}
	w, err := s.measureWindow(ctx, before)
	if err != nil {
		return err
	}
	proof := cmp.Or(s.result.judge(s.rig, w.trace, s.host.Cores), s.cacheHeld(w.trace.Last))
	atClose, err := s.poll(ctx, checkpoint{})
	if err != nil {
		return err
	}

	// Only without its limits can a starved server be told from a hung one.
	s.report(Activity{Phase: Verifying})
	if err := s.rig.lift(); err != nil {
		return err
	}
	after, err := s.promptCheckpoint(ctx)
	if err != nil {
		return err
	}
	if err := s.driver.Stop(answerTimeout); err != nil {
		return err
	}
	s.result.TPCC, s.result.Metrics = &w.counts, tpccMetrics(w.counts)
	// A starved server may have answered too early or too late for its counters to describe the window.
	margin := w.closed.Sub(w.opened) / 10
	if w.opened.Sub(w.before.at) < margin && atClose.at.Sub(w.closed).Abs() < margin {
		after = atClose
		maps.Copy(s.result.Metrics, poolMetrics(w.counts, w.before, after))
	}
	unsteady := s.judgeSteadiness(w, cmp.Or(unsettled, s.writes(w.before, after).Unsustainable()))
	if w.counts.Errors > 0 {
		s.result.Warnings = append(s.result.Warnings, record.Warning{
			Kind: record.Conflicts, Message: fmt.Sprintf("%d transactions were given up after repeated lock conflicts", w.counts.Errors),
		})
	}
	return cmp.Or(s.bypassed(w.before, after), proof, unsteady)
}

// bypassed compares the server's account of its IO with the kernel's. What the
// kernel did not see was served by the page cache, past the throttle and the pool's size alike.
func (s *session) bypassed(before, after checkpoint) error {
	missing := func(server, kernel quantity.Bytes) bool {
		return !s.result.Unmetered && float64(server) > (1+overshoot)*float64(kernel)+float64(queuedBytes)
	}
	serverRead, kernelRead := after.server.Read-before.server.Read, after.kernel.Read-before.kernel.Read
	serverWrote, kernelWrote := after.server.Written-before.server.Written, after.kernel.Written-before.kernel.Written
	remedy := "; keep O_DIRECT on"
	if s.blueprint == nil {
		remedy += ", or cap that cache with the page_cache parameter"
	}
	// A storage domain caches what it serves, within its own memory, as a storage server does.
	remote := s.rig.storesElsewhere()
	switch {
	case s.rig.storage().LimitsDisk() && missing(serverWrote, kernelWrote):
		return invalid(fmt.Sprintf("the server wrote %v but the disk only %v, so the kernel's own flushing bypassed the limits", serverWrote, kernelWrote))
	case s.cacheSize() > 0:
		// Serving reads is what that cache is there for.
	case !remote && missing(serverRead, kernelRead):
		return invalid(fmt.Sprintf("the server read %v but the disk only %v, so the page cache bypassed the limits", serverRead, kernelRead) + remedy)
	case !testbed.UsesDirectIO(s.server.Variables):
		return invalid("the server ran without O_DIRECT, so the page cache could bypass the limits" + remedy)
	}
	return nil
}
