package tpcc

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"harness/internal/engine"
)

// LoadOptions says what to load.
type LoadOptions struct {
	Warehouses int
	Seed       uint64
	// Replace allows dropping tables that are already there.
	Replace bool
}

// Load creates the database if need be, then the nine tables and their rows.
// It returns the number of rows.
func Load(ctx context.Context, database engine.Database, options LoadOptions) (int64, error) {
	if err := checkWarehouses(options.Warehouses); err != nil {
		return 0, err
	}
	if err := database.Create(ctx); err != nil {
		return 0, err
	}
	db, err := openPool(ctx, database)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	if err := createTables(ctx, db, options.Replace); err != nil {
		return 0, err
	}
	var total atomic.Int64
	group, groupCtx := errgroup.WithContext(ctx)
	for _, t := range tables() {
		group.Go(func() error {
			rows, err := fill(groupCtx, database, db, t, population{options.Warehouses, options.Seed})
			if err != nil {
				return fmt.Errorf("loading %s: %w", t.name, err)
			}
			total.Add(rows)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	if err := finishTables(ctx, db); err != nil {
		return 0, err
	}
	return total.Load(), nil
}

// schemaData is what schema.sql and after_load.sql are given.
type schemaData struct {
	Tables     []string
	Unfinished string
}

func newSchemaData() schemaData {
	data := schemaData{Unfinished: unfinished}
	for _, t := range tables() {
		data.Tables = append(data.Tables, t.name)
	}
	return data
}

func createTables(ctx context.Context, db pool, replace bool) error {
	states, err := tableStates(ctx, db)
	if err != nil {
		return err
	}
	for _, t := range tables() {
		if states[t.name] == Present && !replace {
			return &TableError{t.name, Present}
		}
	}
	schema, err := db.text("schema.sql", newSchemaData())
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, schema); err != nil {
		return fmt.Errorf("cannot create the tables: %w", err)
	}
	return nil
}

// finishTables sends each statement alone, because some cannot run inside a transaction.
func finishTables(ctx context.Context, db pool) error {
	statements, err := db.statements("after_load.sql", newSchemaData())
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if _, err := db.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

// fill generates a table's rows while the server takes them in.
func fill(ctx context.Context, database engine.Database, db pool, t table, p population) (int64, error) {
	reader, writer := io.Pipe()
	out := &rowWriter{out: bufio.NewWriterSize(writer, 64<<10)}
	generated := make(chan struct{})
	go func() {
		defer close(generated)
		t.populate(p, out)
		writer.CloseWithError(cmp.Or(out.err, out.out.Flush()))
	}()
	err := database.BulkLoad(ctx, db.DB, t.name, reader)
	reader.Close()
	<-generated
	if err != nil {
		return 0, err
	}
	stored, err := db.count(ctx, "SELECT COUNT(*) FROM "+t.name)
	if err == nil && stored != out.rows {
		return 0, fmt.Errorf("the server kept %d of %d rows", stored, out.rows)
	}
	return stored, err
}
