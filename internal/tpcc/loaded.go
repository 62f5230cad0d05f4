package tpcc

import (
	"context"
	"fmt"

	"harness/internal/engine"
)

// unfinished is the comment on every table until the whole load has been counted.
const unfinished = "harness: load not finished"

// TableState is how far a table has been loaded.
type TableState int

// The states.
const (
	Missing TableState = iota
	Unfinished
	// Present is a finished load, or someone else's table of the same name.
	Present
)

// TableError reports a table whose state does not allow what was asked.
type TableError struct {
	Table string
	State TableState
}

func (e *TableError) Error() string {
	switch e.State {
	case Missing:
		return "the database has no table " + e.Table
	case Unfinished:
		return "the load of table " + e.Table + " did not finish"
	default:
		return "the database already has a table " + e.Table
	}
}

// SizeError reports a database with too few warehouses.
type SizeError struct{ Loaded, Wanted int }

func (e *SizeError) Error() string {
	return fmt.Sprintf("the database has %d warehouses, not %d", e.Loaded, e.Wanted)
}

// Warehouses counts a loaded database's warehouses.
func Warehouses(ctx context.Context, database engine.Database) (int, error) {
	db, err := openPool(ctx, database)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	loaded, err := loadedWarehouses(ctx, db)
	if err == nil && loaded == 0 {
		return 0, &SizeError{0, 1}
	}
	return loaded, err
}

// tableStates leaves out the tables that are Missing.
func tableStates(ctx context.Context, db pool) (map[string]TableState, error) {
	comments, err := db.pairs(ctx, "table comments")
	states := map[string]TableState{}
	for name, comment := range comments {
		states[name] = Present
		if comment == unfinished {
			states[name] = Unfinished
		}
	}
	return states, err
}

func loadedWarehouses(ctx context.Context, db pool) (int, error) {
	states, err := tableStates(ctx, db)
	if err != nil {
		return 0, err
	}
	for _, t := range tables() {
		if states[t.name] != Present {
			return 0, &TableError{t.name, states[t.name]}
		}
	}
	loaded, err := db.count(ctx, "SELECT COUNT(*) FROM warehouse")
	return int(loaded), err
}

// requireLoaded refuses a database that is not a whole load of so many warehouses.
func requireLoaded(ctx context.Context, db pool, warehouses int) error {
	if err := checkWarehouses(warehouses); err != nil {
		return err
	}
	loaded, err := loadedWarehouses(ctx, db)
	if err == nil && loaded < warehouses {
		return &SizeError{loaded, warehouses}
	}
	return err
}

func checkWarehouses(n int) error {
	if n < 1 || n > MaxWarehouses {
		return fmt.Errorf("%d warehouses is outside 1 to %d", n, MaxWarehouses)
	}
	return nil
}
