// Package loadgen keeps a database busy for any SQL workload: connections, pacing,
// retries and histograms. Of the project it imports only engine, quantity, record and steady.
package loadgen

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"harness/internal/engine"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/steady"
)

// MaxConnections bounds one generator.
const MaxConnections = 2000

// Kind is one kind of transaction.
type Kind struct {
	Name string
	// Counted says that its commits are among those that the throughput is of.
	Counted bool
}

// Options says how to drive a database.
type Options struct {
	Kinds       []Kind
	Connections int
	// Rate is that of an open loop's Poisson arrivals. With 0, each connection sends as fast as it is answered.
	Rate quantity.Frequency
	Seed uint64
	// NewClient readies a connection, which has a number from 0.
	NewClient func(number int, conn engine.Conn, timer *Timer) (Client, error)
}

// Generator keeps a database busy.
type Generator struct {
	connections []*connection
	arrivals    queue
	counts      recorder
	stop        context.CancelFunc
	stopping    context.Context
	workers     *errgroup.Group
}

// Connect opens the connections. The caller must Stop the generator.
func Connect(ctx context.Context, database engine.Database, options Options) (*Generator, error) {
	if options.Connections < 1 || options.Connections > MaxConnections {
		return nil, fmt.Errorf("%d connections is outside 1 to %d", options.Connections, MaxConnections)
	}
	g := &Generator{arrivals: queue{rate: options.Rate, seed: options.Seed}, counts: recorder{kinds: options.Kinds}}
	g.counts.reset(time.Now())
	running, stop := context.WithCancel(context.Background())
	g.stop = stop
	g.workers, g.stopping = errgroup.WithContext(running)
	for number := range options.Connections {
		if err := g.dial(ctx, database, number, options); err != nil {
			_ = g.Stop(0) // Nothing has been sent.
			return nil, err
		}
	}
	return g, nil
}

func (g *Generator) dial(ctx context.Context, database engine.Database, number int, options Options) error {
	conn, err := database.Dial(ctx)
	if err != nil {
		return fmt.Errorf("connection %d of %d: %w", number+1, options.Connections, err)
	}
	c := &connection{conn: conn, timer: Timer{stopping: g.stopping}}
	g.connections = append(g.connections, c)
	keep := context.AfterFunc(ctx, conn.Abort)
	c.client, err = options.NewClient(number, conn, &c.timer)
	if !keep() {
		return ctx.Err()
	}
	return err
}

// Start opens the first window, and sends as fast as the server answers until Pace has been called.
func (g *Generator) Start() {
	g.counts.reset(time.Now())
	for _, c := range g.connections {
		g.workers.Go(func() error { return c.work(&g.arrivals, &g.counts) })
	}
}

// Pace begins an open loop's arrivals.
func (g *Generator) Pace() { g.arrivals.begin(time.Now()) }

// OpenWindow forgets what came before, arrivals that are still waiting included.
func (g *Generator) OpenWindow() {
	now := time.Now()
	g.arrivals.dropBacklog(now)
	g.counts.reset(now)
}

// Window reports the window so far.
func (g *Generator) Window() record.Window { return g.counts.window(time.Now()) }

// Commits counts those of the counted kinds since Start.
func (g *Generator) Commits() int64 {
	commits, _ := g.counts.progress()
	return commits
}

// Queue is the state of the arrivals and the connections now.
func (g *Generator) Queue() steady.Queue {
	q := steady.Queue{Rate: g.arrivals.rate, Connections: len(g.connections)}
	_, q.Service = g.counts.progress()
	q.Behind, q.Backlogged = g.arrivals.backlog(time.Now())
	return q
}

// Stalled says whether every connection is waiting for the server.
func (g *Generator) Stalled() bool {
	return !slices.ContainsFunc(g.connections, func(c *connection) bool { return c.sent.Load() == nil })
}

// LongestWait is the age of the oldest transaction in flight.
func (g *Generator) LongestWait() (longest time.Duration) {
	for _, c := range g.connections {
		if sent := c.sent.Load(); sent != nil {
			longest = max(longest, time.Since(*sent))
		}
	}
	return longest
}

// Failed is closed when a transaction fails for any reason but a conflict. Stop then returns the cause.
func (g *Generator) Failed() <-chan struct{} { return g.stopping.Done() }

// Stop sends nothing more, and waits for the transactions in flight. After the
// grace period it drops the connections and returns ErrHung.
func (g *Generator) Stop(grace time.Duration) error {
	failedFirst := g.stopping.Err() != nil
	g.stop()
	connections := g.connections
	g.connections = nil
	watchdog := time.AfterFunc(grace, func() {
		for _, c := range connections {
			c.conn.Abort()
		}
	})
	err := g.workers.Wait()
	inTime := watchdog.Stop()
	for _, c := range connections {
		c.conn.Close()
		c.timer.close()
	}
	if err != nil && !inTime && !failedFirst {
		return fmt.Errorf("%w for %v", record.ErrHung, grace)
	}
	return err
}

// Run drives through a warm-up and one window, and stops. Transactions in flight at the end are waited for, and belong to the window.
// If the context ends first, its error comes with as much of the window as there was.
func (g *Generator) Run(ctx context.Context, warmup, duration time.Duration) (record.Window, error) {
	// A minute outlasts a server's usual timeout for a lock.
	const lockTimeout = time.Minute
	wait := func(span time.Duration) {
		select {
		case <-ctx.Done():
		case <-g.Failed():
		case <-time.After(span):
		}
	}
	g.Pace()
	g.Start()
	if warmup > 0 {
		if wait(warmup); ctx.Err() != nil {
			return record.Window{}, errors.Join(ctx.Err(), g.Stop(lockTimeout))
		}
		g.OpenWindow()
	}
	wait(duration)
	if err := g.Stop(lockTimeout); err != nil {
		return record.Window{}, err
	}
	return g.Window(), ctx.Err()
}
