package trial

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"harness/internal/workload"
)

// A barrier opens once a number of tenants have arrived.
type barrier struct {
	missing atomic.Int64
	open    chan struct{}
}

func newBarrier(tenants int) *barrier {
	b := &barrier{open: make(chan struct{})}
	if b.missing.Store(int64(tenants)); tenants == 0 {
		close(b.open)
	}
	return b
}

// An arrival may be called again, and then counts no more.
type arrival func() <-chan struct{}

func (b *barrier) arrival() arrival {
	return sync.OnceValue(func() <-chan struct{} {
		if b.missing.Add(-1) == 0 {
			close(b.open)
		}
		return b.open
	})
}

func (b *barrier) isOpen() bool {
	select {
	case <-b.open:
		return true
	default:
		return false
	}
}

// A meeting keeps the tenants of one trial in step. Jobs arrive only at ready and measured, as they have no warm-up.
type meeting struct {
	// started waits for each server, settled for each warm-up, and ready for each job's own preparation.
	// measured waits until every window is long enough, and closed until all have ended.
	started, settled, ready, measured, closed *barrier
}

func newMeeting(loads, jobs int) meeting {
	return meeting{newBarrier(loads), newBarrier(loads), newBarrier(loads + jobs), newBarrier(loads + jobs), newBarrier(loads)}
}

func (m meeting) over() bool { return m.measured.isOpen() && m.closed.isOpen() }

// A company is a meeting as one tenant attends it.
type company struct{ started, settled, ready, measured, closed arrival }

func (m meeting) join() *company {
	return &company{m.started.arrival(), m.settled.arrival(), m.ready.arrival(), m.measured.arrival(), m.closed.arrival()}
}

// await keeps up whatever load there is until the other tenants have arrived too.
func (s *loadSteps) await(ctx context.Context, arrive arrival) error {
	for tick := time.Tick(time.Second); ; {
		select {
		case <-arrive():
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-s.driver.Failed():
			return workload.ErrFailed
		case <-tick:
		}
		if s.started.IsZero() {
			continue
		}
		if err := s.tendCache(ctx); err != nil {
			return err
		}
	}
}
