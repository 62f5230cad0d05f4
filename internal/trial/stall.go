package trial

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"harness/internal/record"

	"golang.org/x/sys/unix"
)

const (
	// stallLook is the time between two looks for a stall.
	stallLook = 100 * time.Millisecond
	// shortestStall is far more than a busy host keeps a thread waiting for a processor.
	shortestStall = 500 * time.Millisecond
	// stallShare is the part of a long window that may be lost, as it moves no figure by more.
	stallShare = 0.01
)

// A stallWatch finds time in which the daemon or a limited program did not run at all.
// A stopped daemon sees a program's exit late, and sends a server no transactions.
type stallWatch struct {
	timed   atomic.Bool
	done    chan struct{}
	running sync.WaitGroup
	// The rest may be read once the watch has stopped.
	watched, daemonStalled, programStopped time.Duration
	program                                string
}

// sinceBoot goes on while the host is suspended, which Go's own clock does not.
func sinceBoot() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // Every kernel with cgroups has this clock.
	return time.Duration(now.Nano())
}

// watchStalls takes a function that names a stopped program. The caller must stop the watch.
func watchStalls(stopped func() (string, bool)) *stallWatch {
	w := &stallWatch{done: make(chan struct{})}
	w.every(func(gap time.Duration) {
		w.watched += gap
		if gap > shortestStall {
			w.daemonStalled += gap - stallLook
		}
	})
	// This has a goroutine of its own, so that a slow look is not taken for a stopped daemon.
	w.every(func(gap time.Duration) {
		if name, found := stopped(); found {
			w.program, w.programStopped = name, w.programStopped+gap
		}
	})
	return w
}

// every calls look with the time since the last look, if any of that time was in a timed phase.
func (w *stallWatch) every(look func(gap time.Duration)) {
	last := sinceBoot()
	w.running.Go(func() {
		for tick, wasTimed, ended := time.Tick(stallLook), false, false; !ended; {
			select {
			case <-tick:
			case <-w.done:
				ended = true
			}
			now, timed := sinceBoot(), w.timed.Load()
			if timed || wasTimed {
				look(now - last)
			}
			last, wasTimed = now, timed
		}
	})
}

// following wraps a trial's reports, to learn from them when its time counts.
func (w *stallWatch) following(report func(Activity)) func(Activity) {
	return func(activity Activity) {
		w.timed.Store(activity.Phase == Warming || activity.Phase == Settling || activity.Phase == Measuring)
		report(activity)
	}
}

// stop ends the watch, and returns the trial's error or the stall that takes its place.
// A stalled daemon may be the cause of any error, but a program that stayed stopped has timed out or hung.
func (w *stallWatch) stop(err error) error {
	close(w.done)
	w.running.Wait()
	allowed := time.Duration(stallShare * float64(w.watched))
	switch {
	case w.daemonStalled > allowed:
		return record.Invalidate(fmt.Sprintf("the daemon stalled for %v of the run; do not stop it, or suspend its host, while it measures", w.daemonStalled.Round(stallLook)))
	case err == nil && w.programStopped > max(allowed, 2*stallLook):
		return record.Invalidate(fmt.Sprintf("%s was stopped for %v of the run; use `harnessctl pause` to interrupt a campaign", w.program, w.programStopped.Round(stallLook)))
	}
	return err
}
