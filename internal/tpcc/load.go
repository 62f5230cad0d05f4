package tpcc

import (
	"context"
	"fmt"
	"strings"

	"harness/internal/engine"
	"harness/internal/populate"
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
	total, err := populate.Fill(ctx, database, db.DB, population{options.Warehouses, options.Seed}.tables())
	if err != nil {
		return 0, err
	}
	if err := finishTables(ctx, db); err != nil {
		return 0, err
	}
	return total, nil
}

// schemaData is what schema.sql and after_load.sql are given.
type schemaData struct {
	Tables     []string
	Unfinished string
	// Keyed gives the history a key, which the specification does not.
	Keyed bool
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
	data := newSchemaData()
	err = runSchema(ctx, db, data)
	// Clusters demand a key of every table.
	if data.Keyed = err != nil && strings.Contains(strings.ToLower(err.Error()), "primary key"); data.Keyed {
		err = runSchema(ctx, db, data)
	}
	if err != nil {
		return fmt.Errorf("cannot create the tables: %w", err)
	}
	return nil
}

func runSchema(ctx context.Context, db pool, data schemaData) error {
	schema, err := db.text("schema.sql", data)
	if err == nil {
		_, err = db.ExecContext(ctx, schema)
	}
	return err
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

func (p population) tables() (all []populate.Table) {
	for _, t := range tables() {
		all = append(all, populate.Table{Name: t.name, Rows: func(out *populate.Rows) { t.rows(p, out) }})
	}
	return all
}
