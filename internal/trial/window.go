package trial

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"harness/internal/collector"
	"harness/internal/record"
	"harness/internal/steady"
)

// A window is the span of a load that is measured.
type window struct {
	// before is the last snapshot before it opened.
	before     snapshot
	opened     time.Time
	tracing    *collector.Collector
	firstQueue steady.Queue

	// The rest is set when it closes.
	closed    time.Time
	counts    record.Window
	lastQueue steady.Queue
	trace     collector.Trace
	// idle says that some client was not waiting for the server.
	idle bool
	// cyclic says that it must end with a cycle of the redo log.
	cyclic bool
	// doubt says why an automatic window found no mean that can be trusted, or why the latency in a fixed one was not steady.
	doubt string
	// unserved says why an open loop's latency would depend on a fixed window's length.
	unserved string
}

func (s *loadSteps) openWindow() {
	s.result.Warmup = time.Since(s.started)
	if s.result.Warmup > time.Second/2 {
		s.result.WarmupSeries = append(s.result.WarmupSeries, s.driver.Window().Series...)
	}
	s.window = &window{before: s.last, opened: time.Now()}
	s.driver.OpenWindow()
	s.window.firstQueue = s.driver.Queue()
	s.window.tracing = s.actuators.trace()
}

func (s *loadSteps) closeWindow() (err error) {
	w := s.window
	w.counts, w.lastQueue, w.idle = s.driver.Window(), s.driver.Queue(), s.driver.Idle()
	w.trace, err = w.tracing.Stop()
	w.closed = time.Now()
	return err
}

func (s *loadSteps) driveFixed(ctx context.Context) error {
	w := s.window
	if w.firstQueue.Rate == 0 {
		return s.drive(ctx, Measuring, s.timing.Duration)
	}
	bounds := []steady.Reading{s.readingNow()}
	for part := range time.Duration(steady.Parts) {
		if err := s.drive(ctx, Measuring, time.Until(w.opened.Add((part+1)*s.timing.Duration/steady.Parts))); err != nil {
			return err
		}
		bounds = append(bounds, s.readingNow())
	}
	w.unserved, w.doubt = steady.FixedWindow(bounds)
	return nil
}

// driveUntilTrusted leaves a window open, which need not be the one that it found.
func (s *loadSteps) driveUntilTrusted(ctx context.Context) error {
	judge := steady.NewWindow(s.readingNow(), s.writeLimit(), s.timing.Duration)
	for {
		if err := s.drive(ctx, Measuring, judge.Wait()); err != nil {
			return err
		}
		if err := s.poll(ctx); err != nil {
			return err
		}
		switch judge.Observe(s.readingNow()) {
		case steady.Continue:
		case steady.Reopen:
			err := s.closeWindow()
			s.openWindow()
			if err != nil {
				return err
			}
		case steady.Close:
			s.window.doubt, s.window.cyclic = judge.Doubt(), judge.Cyclic()
			return nil
		}
	}
}

// readingNow has the driver's count of this moment, since a starved server's last answer may be old.
func (s *loadSteps) readingNow() steady.Reading {
	r := s.last.reading()
	r.At, r.Commits, r.Queue = time.Now(), s.driver.Commits(), s.driver.Queue()
	return r
}

// judgeSteadiness returns a fault for a window whose mean must stay out of the dataset.
// A window that the user fixed is only marked, with the doubt given or one of its own.
func (s *loadSteps) judgeSteadiness(doubt string) error {
	unsteady := func(reason string) error { return &record.Fault{Kind: record.NoSteadyMean, Reason: reason} }
	w, measure := s.window, s.timing
	if measure.AutoDuration {
		s.result.Steady = new(w.doubt == "")
		if w.doubt != "" {
			return unsteady(fmt.Sprintf("no steady mean within the max_duration of %v: %s; raise it, or set a duration to take the window as it is", measure.Duration, w.doubt))
		}
		return nil
	}
	doubt = cmp.Or(doubt, steady.Drift(w.counts.Series, windowTolerance), steady.Sparse(w.counts.Commits(), windowTolerance))
	s.result.Steady = new(doubt == "")
	switch {
	case w.counts.Commits() == 0 && w.idle:
		return unsteady(fmt.Sprintf("no commit fell in the window of %v, as the clients were waiting by their own choice; use duration: auto", measure.Duration))
	case doubt != "":
		s.result.Warnings = append(s.result.Warnings, record.Warning{Kind: record.Unsteady, Message: doubt})
	}
	return nil
}
