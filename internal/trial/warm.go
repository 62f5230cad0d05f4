package trial

import (
	"context"
	"errors"
	"time"

	"harness/internal/record"
	"harness/internal/steady"
)

// errWriteBound ends a warm attempt before its window, for a fresh start to take its place.
var errWriteBound = errors.New("the write limit binds")

// avoidsWarm says that the configuration is known to be one whose runs must start fresh. Where writes
// are the limit, a run depends on which pages are dirty and how old they are, and no flush brings that back.
func (t *trial) avoidsWarm() bool {
	return t.timing.Start == record.AutoStart && t.writeBound[t.request.Config.Key()]
}

// checkWriteBound takes a span of the settling. It is not asked in the window,
// where dropping the runs that wrote most would bias those that are left.
func (s *loadSteps) checkWriteBound(writes steady.Writes) error {
	if s.boot.warm() {
		// A flushed pool will soon be as dirty as a fresh one is by now.
		owed := max(0, s.boot.filledDirty-writes.After.Dirty)
		writes.Before.Dirty, writes.After.Dirty = writes.Before.Dirty+owed, writes.After.Dirty+owed
	}
	if writes.Bound() {
		s.writeBound[s.request.Config.Key()] = true
	}
	if s.boot.warm() && s.avoidsWarm() {
		return errWriteBound
	}
	return nil
}

// dirtyPool runs without limits until a flushed pool is nearly as dirty as it was at the fresh start. Clean pages
// are evicted without a write, so they are a credit to a server that writes pages out, and nothing to any other.
func (s *loadSteps) dirtyPool(ctx context.Context) error {
	// The last pages come slowly, as most changes fall on pages that are dirty already.
	const share, step = 0.75, 200 * time.Millisecond
	b := s.boot
	for b.writesPages && float64(s.last.server.Debt.Dirty) < share*float64(b.filledDirty) && time.Since(s.started) < b.fillTime {
		if err := s.drive(ctx, Warming, step); err != nil {
			return err
		}
		if err := s.demand(ctx); err != nil {
			return err
		}
	}
	return nil
}

// noteWork adds the trial to its boot, once the driver has stopped.
func (s *loadSteps) noteWork() {
	b := s.boot
	b.commits += s.driver.Commits()
	b.writesPages = b.writesPages || s.last.server.Written-s.first.server.Written > b.filledDirty/10
}
