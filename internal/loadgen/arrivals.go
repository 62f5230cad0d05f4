package loadgen

import (
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"harness/internal/quantity"
)

// NewSource is one of a seed's streams of random numbers.
func NewSource(seed, stream uint64) *rand.PCG {
	// Multiplying by 2^64 over the golden ratio keeps neighbouring streams unrelated.
	return rand.NewPCG(seed, (stream+1)*0x9e3779b97f4a7c15)
}

// Gap is the time between arrival n of a Poisson process and the one before. It depends on nothing else.
func Gap(rate quantity.Frequency, seed, n uint64) time.Duration {
	// The connections have the first streams.
	uniform := (float64(NewSource(seed, MaxConnections+n).Uint64()>>11) + 1) / (1 << 53)
	return time.Duration(-math.Log(uniform) / float64(rate) * float64(time.Second))
}

// A queue hands out arrivals in order, each to the first connection that is free.
type queue struct {
	rate quantity.Frequency
	seed uint64

	mu sync.Mutex
	// next is when the first arrival that no connection has taken is due. It is zero until the arrivals begin.
	next  time.Time
	taken uint64
	// idleUntil is when the last arrival that a connection had to wait for was due.
	idleUntil time.Time
}

// begin does nothing in a closed loop.
func (q *queue) begin(now time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.rate > 0 && q.next.IsZero() {
		q.next, q.idleUntil = now.Add(Gap(q.rate, q.seed, 0)), now
	}
}

// dropBacklog forgets the arrivals that are overdue.
func (q *queue) dropBacklog(now time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.next.IsZero() && q.next.Before(now) {
		q.next, q.idleUntil = now, now
	}
}

// take is when a free connection's next transaction is due, which is now unless arrivals have begun.
func (q *queue) take(now time.Time) time.Time {
	if q.rate == 0 {
		return now
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	due := q.next
	if due.IsZero() {
		return now
	}
	if due.After(now) {
		q.idleUntil = due
	}
	q.taken++
	q.next = due.Add(Gap(q.rate, q.seed, q.taken))
	return due
}

// backlog gives the fields of steady.Queue with these names.
func (q *queue) backlog(now time.Time) (behind, backlogged time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.next.IsZero() {
		return 0, 0
	}
	return max(now.Sub(q.next), 0), max(now.Sub(q.idleUntil), 0)
}
