package fleet

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"harness/internal/collector"
	"harness/internal/testbed"
)

// A worker takes one trial at a time from its pool.
type worker struct {
	*link
	machine    *testbed.Machine
	pool, name string

	mu       sync.Mutex
	presence Presence
}

// Work joins a pool under a name, and serves its orders until the context ends. It leaves the host clean.
func Work(ctx context.Context, address Address, pool, name string, machine *testbed.Machine, log *slog.Logger) error {
	host, err := collector.Fingerprint()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	nudged := make(chan struct{}, 1)
	nudge := func() {
		select {
		case nudged <- struct{}{}:
		default:
		}
	}
	l, err := dial(ctx, address, log, nats.ReconnectHandler(func(*nats.Conn) { nudge() }), nats.ClosedHandler(func(conn *nats.Conn) {
		stop(fmt.Errorf("the broker closed the connection for good: %w", conn.LastError()))
	}))
	if err != nil {
		return err
	}
	defer l.conn.Close()
	if _, err := l.conn.Subscribe(orders.of(pool), func(*nats.Msg) { nudge() }); err != nil {
		return err
	}
	// The identity outlasts a restart of the worker, and tells apart hosts that were cloned.
	id := sha256.Sum256(fmt.Append(nil, l.bootID, machine.Dir(), pool, name))
	w := &worker{link: l, machine: machine, pool: pool, name: name, presence: Presence{
		ID: fmt.Sprintf("%x", id[:8]), Name: name, Pool: pool, State: Idle, Machine: l.bootID,
		Hardware: fmt.Sprintf("%d cores of %s, %v", host.Cores, host.CPUModel, host.Memory),
	}}
	log.Info("joined", "pool", pool, "name", name)
	var announcing sync.WaitGroup
	announcing.Go(func() {
		for w.announce(func(*Presence) {}); sleep(ctx, heartbeat) == nil; {
			w.announce(func(*Presence) {})
		}
	})
	w.followOrders(ctx, nudged)
	announcing.Wait()
	w.announce(func(p *Presence) { p.State, p.Message = Lost, "it was stopped" })
	_ = l.conn.FlushTimeout(retryDelay) // The coordinator would notice the silence too.
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// announce edits the worker's presence, and tells the coordinator.
func (w *worker) announce(edit func(*Presence)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	edit(&w.presence)
	if sealed, err := seal(w.secret, presences, w.presence); err == nil {
		_ = w.conn.Publish(presences.of(w.pool), sealed) // The next heartbeat says it again.
	}
}

func (w *worker) refuse(cause error) {
	w.announce(func(p *Presence) {
		if p.State != Refused || p.Message != cause.Error() {
			w.log.Error("refusing the pool's order", "campaign", p.Campaign, "reason", cause)
		}
		p.State, p.Message, p.Environment = Refused, cause.Error(), nil
	})
}

// rest says that the host is clean of any order.
func (w *worker) rest() {
	w.announce(func(p *Presence) {
		*p = Presence{ID: p.ID, Name: p.Name, Pool: p.Pool, State: Idle, Hardware: p.Hardware, Machine: p.Machine, Runs: p.Runs}
	})
}

// followOrders serves each order for as long as it stands. While the broker is away, the last one does.
func (w *worker) followOrders(ctx context.Context, nudged <-chan struct{}) {
	var serving *job
	defer func() { serving.end() }()
	for ctx.Err() == nil {
		// A nudge can be lost, so the order is read again now and then.
		wait := 10 * heartbeat
		sealed, err := w.readOrder(ctx)
		order, _, unreadable := unseal[Order](w.secret, orders, sealed)
		switch {
		case err != nil:
			wait = retryDelay
		case sealed == nil:
			serving.end()
			serving = nil
			w.rest()
		case unreadable != nil:
			serving.end()
			serving = nil
			w.refuse(unreadable)
		case order.Pool != w.pool:
			w.log.Warn("ignoring an order for another pool", "pool", order.Pool)
		case slices.Contains(order.Dismissed, w.name):
			serving.end()
			serving = nil
			w.announce(func(p *Presence) { p.Order, p.Campaign = order.ID, order.Campaign })
			w.refuse(fmt.Errorf("it kept failing the trials of %s; mend it, then pause and resume that campaign", order.Campaign))
		case serving == nil || serving.order.ID != order.ID:
			serving.end()
			serving = w.begin(ctx, order)
		default:
			serving.revise(order)
		}
		select {
		case <-ctx.Done():
		case <-nudged:
		case <-time.After(wait):
		}
	}
}

// readOrder is nil when the pool has none.
func (w *worker) readOrder(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	bucket, err := w.js.KeyValue(ctx, ordersBucket)
	if err != nil {
		return nil, err
	}
	entry, err := bucket.Get(ctx, w.pool)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return entry.Value(), nil
}
