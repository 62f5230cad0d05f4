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
	server     engine.Server
}

func load(t *testing.T, program string, warehouses int) loaded {
	t.Helper()
	server := systemtest.Server(t, program, warehouses)
	return open(t, server, warehouses)
}

func open(t *testing.T, server engine.Server, warehouses int) loaded {
	t.Helper()
	database := server.Database()
	db, err := database.Open(t.Context())
	hosttest.Must(t, err)
	t.Cleanup(func() { db.Close() })
	return loaded{database, db, warehouses, server}
}
