package loadgen

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"harness/internal/engine"
)

// Client makes one connection's transactions.
type Client interface {
	// Draw chooses the next one.
	Draw() Transaction
	// Attempt sends the one drawn last, with the same input each time. An error ends the run.
	Attempt() (Outcome, error)
}

// Transaction is what the generator needs to know of one.
type Transaction struct {
	// Kind indexes the options' Kinds.
	Kind int
	// Before and After are pauses, which are no part of its latency.
	Before, After time.Duration
}

// Outcome is how an attempt ended. Each leaves the connection outside any transaction.
type Outcome int

// The outcomes.
const (
	Committed Outcome = iota
	// RolledBack is work that was meant to be undone. It has a latency, and is no commit.
	RolledBack
	// Conflicted lost a lock to another transaction, and may be sent again.
	Conflicted
)

// maxAttempts bounds how often a transaction that lost a conflict is sent.
const maxAttempts = 50

type connection struct {
	conn   engine.Conn
	client Client
	timer  Timer
	// sent is set while the server has a transaction of this connection's.
	sent atomic.Pointer[time.Time]
}

// work sends transactions until the generator stops.
func (c *connection) work(arrivals *queue, counts *recorder) error {
	for c.timer.stopping.Err() == nil {
		if err := c.transact(arrivals, counts); errors.Is(err, context.Canceled) {
			// It may have been sleeping inside a transaction, with locks that the others wait for.
			c.conn.Abort()
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *connection) transact(arrivals *queue, counts *recorder) error {
	t := c.client.Draw()
	if err := c.timer.Sleep(t.Before); err != nil {
		return err
	}
	free := time.Now()
	ended := ending{kind: t.Kind, due: arrivals.take(free), started: free}
	if wait := ended.due.Sub(free); wait > 0 {
		if err := c.timer.Sleep(wait); err != nil {
			return err
		}
		ended.started = time.Now()
		ended.late = ended.started.Sub(ended.due)
	}
	c.sent.Store(new(ended.started))
	var err error
	for {
		if ended.outcome, err = c.client.Attempt(); err != nil || ended.outcome != Conflicted || ended.retries+1 == maxAttempts {
			break
		}
		ended.retries++
	}
	c.sent.Store(nil)
	if err != nil {
		return err
	}
	counts.add(ended, time.Now())
	return c.timer.Sleep(t.After)
}
