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

// A window is the span of a session that is measured.
type window struct {
	// before is the last checkpoint before it opened.
	before  checkpoint
	opened  time.Time
	tracing *collector.Collector

	// The rest is set when it closes.
	closed time.Time
	counts record.Transactions
	trace  collector.Trace
	// stalled says that every connection was waiting for the server.
	stalled bool
	// doubt says why an automatic window found no mean that can be trusted.
	doubt string
}

func (s *session) openWindow(before checkpoint) *window {
	s.result.Warmup = time.Since(s.started)
	if s.result.Warmup > time.Second/2 {
		s.result.WarmupSeries = append(s.result.WarmupSeries, s.driver.Result().Series...)
	}
	w := &window{before: before, opened: time.Now()}
	s.driver.OpenWindow()
	w.tracing = s.rig.trace()
	return w
}

func (s *session) closeWindow(w *window) (err error) {
	w.counts, w.stalled = s.driver.Result(), s.driver.Stalled()
	w.trace, err = w.tracing.Stop()
	w.closed = time.Now()
	return err
}

// measureWindow returns a closed window.
func (s *session) measureWindow(ctx context.Context, before checkpoint) (*window, error) {
	s.report(Activity{Phase: Measuring})
	if s.experiment.Measure.AutoDuration {
		return s.measureUntilTrusted(ctx, before)
	}
	w := s.openWindow(before)
	err := s.drive(ctx, Measuring, s.experiment.Measure.Duration)
	return w, cmp.Or(err, s.closeWindow(w))
}

func (s *session) measureUntilTrusted(ctx context.Context, last checkpoint) (*window, error) {
	w := s.openWindow(last)
	judge := steady.NewWindow(s.readingNow(last), s.writeLimit(), s.experiment.Measure.Duration)
	for {
		err := s.drive(ctx, Measuring, judge.Wait())
		if err == nil {
			last, err = s.poll(ctx, last)
		}
		if err != nil {
			return w, cmp.Or(err, s.closeWindow(w))
		}
		switch judge.Observe(s.readingNow(last)) {
		case steady.Continue:
		case steady.Reopen:
			if err := s.closeWindow(w); err != nil {
				return w, err
			}
			w = s.openWindow(last)
		case steady.Close:
			w.doubt = judge.Doubt()
			return w, s.closeWindow(w)
		}
	}
}

// readingNow has the driver's count of this moment, since a starved server's last answer may be old.
func (s *session) readingNow(last checkpoint) steady.Reading {
	r := last.reading()
	r.At, r.Commits = time.Now(), s.driver.NewOrders()
	return r
}

// judgeSteadiness returns a fault for a window whose mean must stay out of the dataset.
// A window that the user fixed is only marked, with the doubt given or one of its own.
func (s *session) judgeSteadiness(w *window, doubt string) error {
	unsteady := func(reason string) error { return &record.Fault{Kind: record.NoSteadyMean, Reason: reason} }
	measure := s.experiment.Measure
	if measure.AutoDuration {
		s.result.Steady = new(w.doubt == "")
		if w.doubt != "" {
			return unsteady(fmt.Sprintf("no steady mean within the max_duration of %v: %s; raise it, or set a duration to take the window as it is", measure.Duration, w.doubt))
		}
		return nil
	}
	doubt = cmp.Or(doubt, steady.Drift(w.counts.Series, windowTolerance), steady.Sparse(w.counts.NewOrders, windowTolerance))
	s.result.Steady = new(doubt == "")
	switch {
	case w.counts.NewOrders == 0 && s.experiment.TPCC.ThinkTime && !w.stalled:
		return unsteady(fmt.Sprintf("no New-Order fell in the window of %v, as the terminals were keying and thinking; use duration: auto", measure.Duration))
	case doubt != "":
		s.result.Warnings = append(s.result.Warnings, record.Warning{Kind: record.Unsteady, Message: doubt})
	}
	return nil
}
