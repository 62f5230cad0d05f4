// Package hosttest gives integration tests the real host: root, cgroups, a
// disk and programs. Only tests import it.
package hosttest

import (
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"harness/internal/testbed"
)

// Need skips a test that lacks a prerequisite, but fails it under CI=true.
func Need(t testing.TB, have bool, what string) {
	t.Helper()
	switch {
	case have:
	case os.Getenv("CI") == "true":
		t.Fatalf("this test needs %s; scripts/test provides it", what)
	default:
		t.Skipf("this test needs %s; scripts/test provides it", what)
	}
}

// Program returns an installed program's path.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, found := testbed.FindProgram(name)
	Need(t, found, name)
	return path
}

// MySQL returns the path of a MySQL server.
func MySQL(t testing.TB) string {
	t.Helper()
	path := os.Getenv("HARNESS_TEST_MYSQLD")
	Need(t, path != "", "HARNESS_TEST_MYSQLD to name MySQL's mysqld")
	return path
}

// Postgres returns the path of Debian's PostgreSQL server.
func Postgres(t testing.TB) string {
	t.Helper()
	paths, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres")
	Need(t, paths != nil, "Debian's postgresql package")
	return paths[len(paths)-1]
}

// NewestPostgres returns the path of a recent release's.
func NewestPostgres(t testing.TB) string {
	t.Helper()
	path := os.Getenv("HARNESS_TEST_POSTGRES")
	Need(t, path != "", "HARNESS_TEST_POSTGRES to name a recent postgres")
	return path
}

// Dir makes a folder that only root can enter. It is under /var/tmp, because
// /tmp is often in memory and has no disk to throttle.
func Dir(t testing.TB) string {
	t.Helper()
	Need(t, os.Geteuid() == 0, "root")
	dir, err := os.MkdirTemp("/var/tmp", "harness-test-")
	Must(t, err)
	t.Cleanup(func() { Must(t, os.RemoveAll(dir)) })
	return dir
}

// Machine opens a machine on a new folder, and removes whatever the test leaves on it.
func Machine(t testing.TB) *testbed.Machine {
	t.Helper()
	dir := Dir(t)
	machine, err := testbed.OpenMachine(dir, "nobody")
	Must(t, err)
	Need(t, machine.DiskErr == nil, "/var/tmp to be on a disk")
	t.Cleanup(func() {
		_, err := testbed.OpenMachine(dir, "nobody")
		Must(t, err)
	})
	return machine
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Await returns once something has happened. A test waits for the event and not for a fixed time, which a busy host may overrun.
func Await(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Near fails the test unless a measured value is within a share of the wanted one.
func Near(t testing.TB, what string, got, want, share float64) {
	t.Helper()
	// Every comparison with NaN is false, so the condition must be the one for passing.
	if math.Abs(got-want) <= share*math.Abs(want) && !math.IsInf(want, 0) {
		t.Logf("%s is %.4g, against %.4g", what, got, want)
	} else {
		t.Errorf("%s is %.4g, not within %.0f%% of %.4g", what, got, 100*share, want)
	}
}
