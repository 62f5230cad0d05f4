package cli

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"harness/internal/builtin"
	"harness/internal/hosttest"
	"harness/internal/process"
	"harness/internal/record"
)

// startMariaDB runs an empty MariaDB until the test ends, and returns the DSN of a database that it does not have yet.
func startMariaDB(t *testing.T) (dsn string) {
	dir := hosttest.Dir(t)
	server := exec.Command(hosttest.Program(t, "mariadbd"), "--no-defaults", "--user=root", "--datadir="+dir, "--socket="+dir+"/socket",
		"--skip-networking", "--innodb-buffer-pool-size=256M", "--innodb-flush-log-at-trx-commit=0")
	output, err := exec.Command(hosttest.Program(t, "mariadb-install-db"), "--no-defaults", "--datadir="+dir, "--auth-root-authentication-method=normal").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	hosttest.Must(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	address := "root@unix(" + dir + "/socket)/"
	db, err := sql.Open("mysql", address)
	hosttest.Must(t, err)
	defer db.Close()
	hosttest.Await(t, "the server to start", func() bool { return db.Ping() == nil })
	return address + "tpcc"
}

// startPostgres runs an empty cluster until the test ends, and returns the DSN of a database that it does not have yet.
func startPostgres(t *testing.T) (dsn string) {
	program, dir := hosttest.Postgres(t), hosttest.Dir(t)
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
	maintenance, err := builtin.Kinds().Engines.ParseDSN("postgres://postgres@/postgres?host=" + dir)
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

func TestTPCCLoadsRunsAndChecksARealServer(t *testing.T) {
	t.Run("MariaDB", func(t *testing.T) { loadRunAndCheck(t, startMariaDB(t)) })
	t.Run("PostgreSQL", func(t *testing.T) { loadRunAndCheck(t, startPostgres(t)) })
}

func loadRunAndCheck(t *testing.T, dsn string) {
	ctl := func(status int, says string, args ...string) []byte {
		t.Helper()
		var out, errs bytes.Buffer
		if got := Main(t.Context(), append([]string{"tpcc", "--dsn", dsn}, args...), &out, &errs); got != status || !strings.Contains(out.String()+errs.String(), says) {
			t.Fatalf("tpcc %q ended with %d, without %q: %s%s", args, got, says, &out, &errs)
		}
		return out.Bytes()
	}
	ctl(1, "tpcc", "run")
	ctl(0, "warehouses,rows,seconds\n1,", "load", "--format", "csv")
	ctl(1, "--replace", "load")
	ctl(1, "pass --warehouses 1", "check", "--warehouses", "2")
	database, err := builtin.Kinds().Engines.ParseDSN(dsn)
	hosttest.Must(t, err)
	db, err := database.Open(t.Context())
	hosttest.Must(t, err)
	defer db.Close()
	added := func() (orders float64) {
		hosttest.Must(t, db.QueryRow("SELECT COUNT(*) - 30000 FROM orders").Scan(&orders))
		return orders
	}

	var result record.Transactions
	hosttest.Must(t, json.Unmarshal(ctl(0, "", "run", "--connections", "2", "--duration", "1s", "--format", "json"), &result))
	if added() == 0 {
		t.Error("no order was added")
	}
	hosttest.Near(t, "tpmC", result.TpmC, added()/result.Seconds*60, 0.001)
	ctl(0, "tpmC (TPC-C-like", "run", "--duration", "200ms", "--protocol", "batches")

	before := added()
	var status int
	var out bytes.Buffer
	var running sync.WaitGroup
	running.Go(func() {
		status = Main(t.Context(), []string{"tpcc", "--dsn", dsn, "run", "--duration", "1h"}, &out, io.Discard)
	})
	hosttest.Await(t, "an order", func() bool { return added() > before })
	hosttest.Must(t, syscall.Kill(os.Getpid(), syscall.SIGINT))
	if running.Wait(); status != 1 || !strings.Contains(out.String(), "tpmC (TPC-C-like") {
		t.Errorf("an interrupted run ended with %d: %s", status, &out)
	}

	ctl(0, "\n12,ok,0,", "check", "--format", "csv")
	_, err = db.Exec("UPDATE warehouse SET w_ytd = w_ytd + 1")
	hosttest.Must(t, err)
	ctl(1, "breaks consistency conditions [1 8]", "check")
}
