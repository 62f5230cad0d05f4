package tpcc_test

import (
	"database/sql"
	"testing"

	"harness/internal/engine"
	"harness/internal/hosttest"
	"harness/internal/hosttest/systemtest"
)

// A loaded is a real server with a fresh load.
type loaded struct {
	engine.Database
	db         *sql.DB
	warehouses int
}

func load(t *testing.T, program string, warehouses int) loaded {
	t.Helper()
	return open(t, systemtest.Server(t, program, warehouses).Database(), warehouses)
}

func open(t *testing.T, database engine.Database, warehouses int) loaded {
	t.Helper()
	db, err := database.Open(t.Context())
	hosttest.Must(t, err)
	t.Cleanup(func() { db.Close() })
	return loaded{database, db, warehouses}
}
