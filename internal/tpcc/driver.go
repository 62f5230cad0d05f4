package tpcc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"harness/internal/engine"
	"harness/internal/record"
)

// MaxConnections bounds one driver.
const MaxConnections = 2000

// Options says how to drive a database.
type Options struct {
	Warehouses  int
	Connections int
	Seed        uint64
	Protocol    Protocol
	// ThinkTime adds the keying and think times of clause 5.2.5.
	ThinkTime bool
}

// Driver keeps a database busy.
type Driver struct {
	options   Options
	terminals []*terminal
	window    *recorder
	stop      context.CancelFunc
	stopping  context.Context
	workers   *errgroup.Group
}

// Prepare checks that the database is ready for the options, and installs the
// stored procedures if they are wanted. Connect relies on it.
func Prepare(ctx context.Context, database engine.Database, options Options) error {
	db, err := openPool(ctx, database)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := requireLoaded(ctx, db, options.Warehouses); err != nil || options.Protocol == Batches {
		return err
	}
	return installProcedures(ctx, database, db)
}

// Connect opens the connections. The caller must Stop the driver.
func Connect(ctx context.Context, database engine.Database, options Options) (*Driver, error) {
	if options.Connections < 1 || options.Connections > MaxConnections {
		return nil, fmt.Errorf("%d connections is outside 1 to %d", options.Connections, MaxConnections)
	}
	dialect, err := loadDialect(database.Dialect())
	if err != nil {
		return nil, err
	}
	messages, err := dialect.messages(options.Protocol)
	if err != nil {
		return nil, err
	}
	d := &Driver{options: options, window: newRecorder()}
	running, stop := context.WithCancel(context.Background())
	d.stop = stop
	d.workers, d.stopping = errgroup.WithContext(running)
	for i := range options.Connections {
		in := &inputs{random: newRandom(options.Seed, uint64(i)), warehouses: options.Warehouses}
		t, err := connectTerminal(ctx, database, messages, in)
		if err != nil {
			_ = d.Stop(0) // Nothing has been sent.
			return nil, fmt.Errorf("connection %d of %d: %w", i+1, options.Connections, err)
		}
		d.terminals = append(d.terminals, t)
	}
	return d, nil
}

// Start begins sending transactions, and opens the first window.
func (d *Driver) Start() {
	d.window.reset()
	for _, t := range d.terminals {
		d.workers.Go(func() error { return t.work(d.stopping, d.options.ThinkTime, d.window) })
	}
}

// OpenWindow forgets what came before.
func (d *Driver) OpenWindow() { d.window.reset() }

// Result reports the window so far.
func (d *Driver) Result() record.Transactions { return d.window.result() }

// NewOrders counts those committed since Start.
func (d *Driver) NewOrders() int64 {
	d.window.mu.Lock()
	defer d.window.mu.Unlock()
	return d.window.everNewOrders
}

// Stalled says whether every connection is waiting for the server, and none is keying or thinking.
func (d *Driver) Stalled() bool {
	return !slices.ContainsFunc(d.terminals, func(t *terminal) bool { return t.sent.Load() == nil })
}

// LongestWait is the age of the oldest transaction in flight.
func (d *Driver) LongestWait() (longest time.Duration) {
	for _, t := range d.terminals {
		if sent := t.sent.Load(); sent != nil {
			longest = max(longest, time.Since(*sent))
		}
	}
	return longest
}

// Failed is closed when a transaction fails for any reason but a conflict.
// Stop then returns the cause.
func (d *Driver) Failed() <-chan struct{} { return d.stopping.Done() }

// Stop sends nothing more, and waits for the transactions in flight. After the
// grace period it drops the connections and returns ErrHung.
func (d *Driver) Stop(grace time.Duration) error {
	failedFirst := d.stopping.Err() != nil
	d.stop()
	terminals := d.terminals
	d.terminals = nil
	watchdog := time.AfterFunc(grace, func() {
		for _, t := range terminals {
			t.conn.Abort()
		}
	})
	err := d.workers.Wait()
	inTime := watchdog.Stop()
	for _, t := range terminals {
		t.conn.Close()
	}
	if err != nil && !inTime && !failedFirst {
		return fmt.Errorf("%w for %v", record.ErrHung, grace)
	}
	return err
}

// Run drives a database through a warm-up and one window. Transactions in
// flight at the end are waited for, and belong to the window.
func Run(ctx context.Context, database engine.Database, options Options, warmup, duration time.Duration) (record.Transactions, error) {
	if err := Prepare(ctx, database, options); err != nil {
		return record.Transactions{}, err
	}
	d, err := Connect(ctx, database, options)
	if err != nil {
		return record.Transactions{}, err
	}
	wait := func(span time.Duration) {
		select {
		case <-ctx.Done():
		case <-d.Failed():
		case <-time.After(span):
		}
	}
	d.Start()
	if warmup > 0 {
		wait(warmup)
		d.OpenWindow()
	}
	wait(duration)
	// A minute outlasts a server's usual timeout for a lock.
	if err := errors.Join(d.Stop(time.Minute), ctx.Err()); err != nil {
		return record.Transactions{}, err
	}
	return d.Result(), nil
}
