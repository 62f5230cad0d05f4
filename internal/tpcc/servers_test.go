package tpcc_test

import (
	"database/sql"
	"testing"

	"harness/internal/engine"
	"harness/internal/engine/postgres"
	"harness/internal/hosttest"
	"harness/internal/pgtest"
	"harness/internal/quantity"
	"harness/internal/testbed"
	"harness/internal/tpcc"
)

// A loaded is a real server with a fresh load.
type loaded struct {
	engine.Database
	db         *sql.DB
	warehouses int
}

func open(t *testing.T, database engine.Database, warehouses int) loaded {
	t.Helper()
	db, err := database.Open(t.Context())
	hosttest.Must(t, err)
	t.Cleanup(func() { db.Close() })
	return loaded{database, db, warehouses}
}

func loadMySQL(t *testing.T, program string, warehouses int) loaded {
	t.Helper()
	machine := hosttest.Machine(t)
	server, err := machine.FindServer(t.Context(), program)
	hosttest.Must(t, err)
	snapshot := machine.Snapshot(server, warehouses, nil)
	hosttest.Must(t, snapshot.Load(t.Context()))
	group, err := machine.Group("test")
	hosttest.Must(t, err)
	instance, err := snapshot.Start(t.Context(), group, testbed.Settings{Pool: 512 * quantity.MiB, Connections: 32})
	hosttest.Must(t, err)
	t.Cleanup(instance.Close)
	return open(t, instance.Database, warehouses)
}

func loadPostgres(t *testing.T, program string, warehouses int) loaded {
	t.Helper()
	database, err := postgres.ParseDSN(pgtest.Start(t, program))
	hosttest.Must(t, err)
	_, err = tpcc.Load(t.Context(), database, tpcc.LoadOptions{Warehouses: warehouses, Seed: 1})
	hosttest.Must(t, err)
	return open(t, database, warehouses)
}
