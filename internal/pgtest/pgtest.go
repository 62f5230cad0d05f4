// Package pgtest runs a private PostgreSQL cluster for a test. Only tests import it.
package pgtest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"harness/internal/engine/postgres"
	"harness/internal/hosttest"
	"harness/internal/process"
)

// Debian returns the path of Debian's server, which is not on the PATH.
func Debian(t testing.TB) string {
	t.Helper()
	paths, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres") // The pattern is well formed.
	hosttest.Need(t, paths != nil, "the postgresql package")
	return paths[len(paths)-1]
}

// Newest returns the path of a server of the latest version.
func Newest(t testing.TB) string {
	t.Helper()
	path := os.Getenv("HARNESS_TEST_POSTGRES")
	hosttest.Need(t, path != "", "HARNESS_TEST_POSTGRES to name the newest postgres")
	return path
}

// Start runs an empty cluster until the test ends, and returns the DSN of a database that it does not have yet.
func Start(t testing.TB, program string) (dsn string) {
	t.Helper()
	dir := hosttest.Dir(t)
	user, err := process.LookupUser("nobody")
	hosttest.Must(t, err)
	hosttest.Must(t, os.Chown(dir, user.UID, user.GID))
	var log bytes.Buffer
	command := func(path string, args ...string) *exec.Cmd {
		cmd := exec.Command(path, append([]string{"-D", dir}, args...)...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"PATH=/usr/bin:/bin"}, &log
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(user.UID), Gid: uint32(user.GID)}, Pdeathsig: syscall.SIGQUIT}
		return cmd
	}
	if err := command(filepath.Join(filepath.Dir(program), "initdb"), "--no-sync", "--no-locale", "--auth=trust", "--username=postgres").Run(); err != nil {
		t.Fatalf("initdb: %v: %s", err, &log)
	}
	server := command(program, "-k", dir, "--listen_addresses=", "--shared_buffers=512MB", "--fsync=off")
	hosttest.Must(t, server.Start())
	stop := func() { _, _ = server.Process.Signal(syscall.SIGINT), server.Wait() }
	t.Cleanup(stop)
	maintenance, err := postgres.ParseDSN("postgres://postgres@/postgres?host=" + dir)
	hosttest.Must(t, err)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := maintenance.Dial(t.Context()); err == nil {
			conn.Close()
			return "postgres://postgres@/tpcc?host=" + dir
		}
	}
	stop()
	t.Fatalf("the server did not start: %s", &log)
	return ""
}
