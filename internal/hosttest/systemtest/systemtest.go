// Package systemtest gives tests a real testbed with a loaded database. Only tests import it.
package systemtest

import (
	"fmt"
	"testing"

	"harness/internal/builtin"
	"harness/internal/collector"
	"harness/internal/engine"
	"harness/internal/hosttest"
	"harness/internal/record"
	"harness/internal/testbed"
)

// Prepare loads an experiment's database, and returns the request for its first configuration.
func Prepare(t testing.TB, machine *testbed.Machine, source string) (testbed.Testbed, testbed.Request) {
	t.Helper()
	e, err := builtin.Parse("name: test\n" + source)
	hosttest.Must(t, err)
	host, err := collector.Fingerprint()
	hosttest.Must(t, err)
	bed, err := e.Testbed.Open(t.Context(), testbed.Site{Machine: machine, Host: host, Engines: e.Engines}, e.Demand())
	hosttest.Must(t, err)
	hosttest.Must(t, bed.Prepare(t.Context(), &record.Environment{}, func() {}))
	database, _ := e.Database(e.Configs[0])
	return bed, testbed.Request{Config: e.Configs[0], Database: &database}
}

// Server runs a program on a fresh TPC-C load until the test ends.
func Server(t testing.TB, program string, warehouses int) engine.Server {
	t.Helper()
	return start(t, program, fmt.Sprintf("{kind: tpcc, warehouses: %d, connections: 32}", warehouses)).Server()
}

// Empty has a database with no tables.
func Empty(t testing.TB, program string) testbed.System {
	t.Helper()
	return start(t, program, "{kind: sql, scripts: unread.sql, connections: 32}")
}

// start runs a program on the data of a workload section until the test ends.
func start(t testing.TB, program, section string) testbed.System {
	t.Helper()
	bed, request := Prepare(t, hosttest.Machine(t), fmt.Sprintf("testbed: {server: %q}\nworkload: %s\nspace: {buffer_pool: [512MiB]}", program, section))
	system, err := bed.Start(t.Context(), request)
	hosttest.Must(t, err)
	t.Cleanup(func() { hosttest.Must(t, system.Close(t.Context(), nil)) })
	return system
}

// OnEachServer runs a test on MariaDB, MySQL and PostgreSQL, side by side.
func OnEachServer(t *testing.T, test func(t *testing.T, program string)) {
	mariadb := func(t testing.TB) string { return hosttest.Program(t, "mariadbd") }
	for name, find := range map[string]func(testing.TB) string{"mariadb": mariadb, "mysql": hosttest.MySQL, "postgres": hosttest.Postgres} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, find(t))
		})
	}
}
