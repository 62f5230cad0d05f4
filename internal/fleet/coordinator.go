package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// MinLease leaves room for a few missed announcements.
const MinLease = 2 * heartbeat

// maxWorkers bounds the roster, which keeps lost workers so that they can be seen.
const maxWorkers = 4096

// Coordinator hears the workers of every pool, and opens sessions with them.
type Coordinator struct {
	*link
	streams
	lease    time.Duration
	onChange func()
	// heardAll is when each living worker will have announced itself.
	heardAll time.Time
	stop     context.CancelFunc

	mu      sync.Mutex
	roster  map[string]Presence
	changed chan struct{}
	// warned keeps a stranger's messages from filling the log.
	warned  time.Time
	trouble string
}

// Coordinate joins a broker and sets up its queues. A worker that is silent for
// a lease is lost. The caller must Close the coordinator.
func Coordinate(ctx context.Context, address Address, lease time.Duration, onChange func(), log *slog.Logger) (*Coordinator, error) {
	l, err := dial(ctx, address, log)
	if err != nil {
		return nil, err
	}
	c := &Coordinator{link: l, lease: lease, onChange: onChange, roster: map[string]Presence{}, changed: make(chan struct{})}
	ctx, c.stop = context.WithCancel(ctx)
	setup, cancel := context.WithTimeout(ctx, 4*tryTimeout)
	defer cancel()
	err = retry(setup, func(ctx context.Context) (err error) { c.streams, err = c.declare(ctx); return err })
	if err == nil {
		_, err = c.conn.Subscribe(presences.of("*"), c.hear)
	}
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot set up the queues (%w); the broker needs JetStream, with room on its disk", err)
	}
	c.heardAll = time.Now().Add(2 * heartbeat)
	go c.watchSilence(ctx)
	return c, nil
}

// Close leaves the queues as they are, so that workers go on.
func (c *Coordinator) Close() {
	c.stop()
	c.conn.Close()
}

func (c *Coordinator) hear(message *nats.Msg) {
	p, sender, err := unseal[Presence](c.secret, presences, message.Data)
	if _, other := errors.AsType[incompatible](err); other {
		p = Presence{ID: p.ID, Name: p.Name, Pool: p.Pool, State: Refused, Message: err.Error()}
	} else if err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if time.Since(c.warned) > time.Minute {
			c.warned = time.Now()
			c.log.Warn("ignoring a worker", "subject", message.Subject, "error", err)
		}
		return
	}
	c.update(func() bool {
		old, known := c.roster[p.ID]
		if !known && len(c.roster) >= maxWorkers {
			return false
		}
		// A host that was rebooted comes back under a new identity.
		maps.DeleteFunc(c.roster, func(id string, other Presence) bool {
			return id != p.ID && other.State == Lost && other.Pool == p.Pool && other.Name == p.Name
		})
		p.Version, p.Seen = sender, time.Now()
		c.roster[p.ID], old.Seen = p, p.Seen
		if old.State != p.State && (!known || old.State == Lost || p.State == Refused) {
			c.log.Info("worker", "name", p.Name, "pool", p.Pool, "state", p.State, "message", p.Message)
		}
		return !reflect.DeepEqual(old, p)
	})
}

func (c *Coordinator) watchSilence(ctx context.Context) {
	for sleep(ctx, heartbeat/4) == nil {
		c.update(func() (changed bool) {
			for id, p := range c.roster {
				if p.State != Lost && time.Since(p.Seen) > c.lease {
					p.State, p.Message, changed = Lost, fmt.Sprintf("silent for more than %v", c.lease), true
					c.roster[id] = p
					c.log.Warn("worker lost", "name", p.Name, "pool", p.Pool)
				}
			}
			return changed
		})
	}
}

func (c *Coordinator) update(edit func() (changed bool)) {
	c.mu.Lock()
	changed := edit()
	if changed {
		close(c.changed)
		c.changed = make(chan struct{})
	}
	c.mu.Unlock()
	if changed {
		c.onChange()
	}
}

// Revoke withdraws a pool's order if it is one that no longer stands. Its queues go when the pool gets its next.
func (c *Coordinator) Revoke(ctx context.Context, pool string, stale func(Order) bool) error {
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	entry, err := c.orders.Get(ctx, pool)
	if err != nil {
		return err
	}
	if order, _, err := unseal[Order](c.secret, orders, entry.Value()); err != nil || !stale(order) {
		return err
	}
	// The revision spares an order that was given meanwhile.
	return cmp.Or(c.orders.Purge(ctx, pool, jetstream.LastRevision(entry.Revision())), c.conn.Publish(orders.of(pool), nil))
}

// Workers lists every worker that has been heard, by pool and name.
func (c *Coordinator) Workers() []Presence {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.SortedFunc(maps.Values(c.roster), func(a, b Presence) int {
		return cmp.Or(cmp.Compare(a.Pool, b.Pool), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
}

// living lists a pool's workers that are not lost, with a channel that closes at the next change.
func (c *Coordinator) living(pool string) ([]Presence, <-chan struct{}) {
	c.mu.Lock()
	changed := c.changed
	c.mu.Unlock()
	return slices.DeleteFunc(c.Workers(), func(p Presence) bool { return p.Pool != pool || p.State == Lost }), changed
}

// Living is the workers of a pool that are not lost. Just after the coordinator's start, it waits to hear them.
func (c *Coordinator) Living(ctx context.Context, pool string) ([]Presence, error) {
	err := sleep(ctx, time.Until(c.heardAll))
	living, _ := c.living(pool)
	return living, err
}

// await returns once a pool's living workers satisfy a condition.
func (c *Coordinator) await(ctx context.Context, pool string, satisfied func([]Presence) bool) error {
	for {
		living, changed := c.living(pool)
		if satisfied(living) {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		}
	}
}
