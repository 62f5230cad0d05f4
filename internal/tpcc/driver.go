package tpcc

import (
	"context"
	"time"

	"harness/internal/engine"
	"harness/internal/loadgen"
	"harness/internal/quantity"
	"harness/internal/record"
)

// Options says how to drive a database.
type Options struct {
	Warehouses  int
	Connections int
	Seed        uint64
	Protocol    Protocol
	// ThinkTime adds the keying and think times of clause 5.2.5.
	ThinkTime bool
	// Rate is that of all five transactions, or 0 for as fast as the server answers.
	Rate quantity.Frequency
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

// Connect opens the connections. The caller must Stop the generator.
func Connect(ctx context.Context, database engine.Database, options Options) (*loadgen.Generator, error) {
	dialect, err := loadDialect(database.Syntax().Dialect)
	if err != nil {
		return nil, err
	}
	messages, err := dialect.messages(options.Protocol)
	if err != nil {
		return nil, err
	}
	driving := loadgen.Options{Connections: options.Connections, Rate: options.Rate, Seed: options.Seed}
	for kind := range kinds {
		driving.Kinds = append(driving.Kinds, loadgen.Kind{Name: kind.String(), Counted: kind == NewOrder})
	}
	driving.NewClient = func(number int, conn engine.Conn, _ *loadgen.Timer) (loadgen.Client, error) {
		in := &inputs{random: newRandom(options.Seed, uint64(number)), warehouses: options.Warehouses}
		t := &terminal{database: database, conn: conn, messages: messages, inputs: in, thinks: options.ThinkTime}
		return t, t.send(messages.setUp...)
	}
	return loadgen.Connect(ctx, database, driving)
}

// Run drives a database through a warm-up and one window. Transactions in
// flight at the end are waited for, and belong to the window.
func Run(ctx context.Context, database engine.Database, options Options, warmup, duration time.Duration) (record.Transactions, error) {
	if err := Prepare(ctx, database, options); err != nil {
		return record.Transactions{}, err
	}
	generator, err := Connect(ctx, database, options)
	if err != nil {
		return record.Transactions{}, err
	}
	window, err := generator.Run(ctx, warmup, duration)
	if window.Seconds == 0 {
		return record.Transactions{}, err
	}
	return withNewOrders(window), err
}

func withNewOrders(window record.Window) record.Transactions {
	return record.Transactions{TpmC: 60 * float64(window.Commits()) / window.Seconds, NewOrders: window.Commits(), Window: window}
}
