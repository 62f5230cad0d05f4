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
	bed, request := Prepare(t, hosttest.Machine(t), fmt.Sprintf(
		"testbed: {server: %q}\nworkload: {kind: tpcc, warehouses: %d, connections: 32}\nspace: {buffer_pool: [512MiB]}", program, warehouses))
	system, err := bed.Start(t.Context(), request)
	hosttest.Must(t, err)
	t.Cleanup(func() { hosttest.Must(t, system.Close(t.Context(), nil)) })
	return system.Server()
}
