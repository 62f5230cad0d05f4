package main

import (
	"database/sql"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"harness/internal/builtin"
	"harness/internal/campaign"
	"harness/internal/engine"
	"harness/internal/hosttest"
	"harness/internal/results"
)

const outsidersPassword = "0pen-sesame"

// An outsider is a server that the test runs, with a database that is none of harness's business.
type outsider struct {
	*lab
	pid int
	// dsn has a place for a database's name. variable is a line of the space that changes one, and queries show the server's state.
	dsn, variable string
	queries       []string
}

// runAsNobody gives a server a network namespace of its own, so that only its socket leads to it.
func (l *lab) runAsNobody(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stderr = dir, l.log
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}, Cloneflags: syscall.CLONE_NEWNET}
	return cmd
}

func (l *lab) startOutsider(install, serve []string, stop syscall.Signal, dir string) int {
	hosttest.Must(l, os.Chown(dir, 65534, 65534))
	hosttest.Must(l, l.runAsNobody(dir, install...).Run())
	server := l.runAsNobody(dir, serve...)
	hosttest.Must(l, server.Start())
	l.Cleanup(func() { _, _ = server.Process.Signal(stop), server.Wait() })
	return server.Process.Pid
}

func outsideMariaDB(l *lab) outsider {
	dir := hosttest.Dir(l)
	pid := l.startOutsider(
		[]string{hosttest.Program(l, "mariadb-install-db"), "--no-defaults", "--datadir=" + dir, "--auth-root-authentication-method=normal", "--skip-test-db", "--force"},
		[]string{hosttest.Program(l, "mariadbd"), "--no-defaults", "--datadir=" + dir, "--socket=" + dir + "/socket", "--max-connections=20"}, syscall.SIGKILL, dir)
	o := outsider{l, pid, "root@unix(" + dir + "/socket)/%s", "server.innodb_io_capacity: [5000]", []string{
		"SELECT variable_name, variable_value FROM information_schema.global_variables", "SELECT schema_name, '' FROM information_schema.schemata",
	}}
	o.exec("mysql", "CREATE DATABASE theirs; CREATE USER me@localhost IDENTIFIED BY '"+outsidersPassword+"'; GRANT ALL ON *.* TO me@localhost")
	o.dsn = strings.Replace(o.dsn, "root", "me:"+outsidersPassword, 1)
	return o
}

func outsidePostgres(l *lab) outsider {
	dir, server := hosttest.Dir(l), hosttest.Postgres(l)
	pid := l.startOutsider([]string{filepath.Join(filepath.Dir(server), "initdb"), "-D", dir, "-U", "me", "--auth=trust", "--no-sync"},
		[]string{server, "-D", dir, "-k", dir, "--listen_addresses="}, syscall.SIGQUIT, dir)
	o := outsider{l, pid, "postgres://me:" + outsidersPassword + "@/%s?host=" + dir, "server.work_mem: [9MB], server.wal_writer_delay: [100ms]", []string{
		"SELECT name, setting || ' from ' || source FROM pg_settings", "SELECT datname::text, '' FROM pg_database",
	}}
	for _, statement := range []string{"CREATE DATABASE theirs", "ALTER SYSTEM SET work_mem = '5MB'", "SELECT pg_reload_conf(), pg_sleep(0.3)"} {
		o.exec("postgres", statement)
	}
	return o
}

func (o outsider) open(name string) (db *sql.DB) {
	database, err := builtin.Kinds().Engines.ParseDSN(fmt.Sprintf(o.dsn, name))
	hosttest.Must(o, err)
	hosttest.Await(o, "the server to answer", func() bool { db, err = database.Open(o.Context()); return err == nil })
	return db
}

func (o outsider) exec(name, statement string) {
	db := o.open(name)
	defer db.Close()
	_, err := db.Exec(statement)
	hosttest.Must(o, err)
}

// state is the server's cgroups, variables, databases and the rows of its own.
func (o outsider) state() map[string]string {
	db := o.open("theirs")
	defer db.Close()
	groups, err := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", o.pid))
	hosttest.Must(o, err)
	state := map[string]string{"cgroups": string(groups)}
	for _, query := range append(o.queries, "SELECT name, name FROM customer") {
		pairs, err := engine.QueryPairs(o.Context(), db, query)
		hosttest.Must(o, err)
		maps.Copy(state, pairs)
	}
	return state
}

func (o outsider) requireState(want map[string]string, after string) {
	o.Helper()
	got := o.state()
	for _, key := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		now, is := got[key]
		if then, was := want[key]; now != then || is != was {
			o.Errorf("after %s, %s is %q, and was %q", after, key, now, then)
		}
	}
	if left, _ := filepath.Glob(o.data("external", "*")); left != nil {
		o.Errorf("after %s, the journal has %v", after, left)
	}
	o.requireClean()
}

func (o outsider) file(name, database, target string, lines ...string) string {
	return o.experiment(name, append(lines, fmt.Sprintf("testbed: {kind: external, dsn: '%s', %s}", fmt.Sprintf(o.dsn, database), target))...)
}

func TestAServerThatRunsAlreadyIsLeftAsItWasFound(t *testing.T) {
	for name, start := range map[string]func(*lab) outsider{"mariadb": outsideMariaDB, "postgres": outsidePostgres} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkOutsider(start(newLab(t)))
		})
	}
}

func checkOutsider(o outsider) {
	o.exec("theirs", "CREATE TABLE customer (name varchar(9)); INSERT INTO customer VALUES ('precious')")
	o.write("schema.sql", "DROP SCHEMA IF EXISTS public CASCADE;\nCREATE SCHEMA public;\nDROP DATABASE IF EXISTS theirs;\nCREATE TABLE n (i integer PRIMARY KEY);\nINSERT INTO n VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9);")
	o.write("join.sql", "SELECT sum(a.i * b.i * c.i * d.i) FROM n a, n b, n c, n d;")
	const joins = "workload: {kind: sql, setup: schema.sql, scripts: join.sql}"
	before, pid := o.state(), fmt.Sprint("pid: ", o.pid)

	swept := decode[campaign.Status](o.lab, "run", o.file("swept", "bench", pid, joins,
		"space: {cpu: [10%, 40%], connections: [1, 4], "+o.variable+"}", "measure: {warmup: 0s, duration: 2s, repeats: 1}"))
	for _, run := range o.runs("swept") {
		if hosttest.Near(o, "cores used", float64(run.Use.CPU), run.Config["cpu"].Float(), 0.15); run.Status != results.Accepted || run.Bottleneck != "cpu" {
			o.Errorf("%v is %s (%s), held by %s", run.Config, run.Status, run.Reason, run.Bottleneck)
		}
	}
	if environment := o.status("swept").Environment; swept.Runs != 4 || environment.Server == "" || !strings.HasPrefix(environment.External, "bench at ") ||
		!strings.Contains(fmt.Sprint(swept.Warnings), "not restarted") {
		o.Errorf("%d runs on %q, with %v", swept.Runs, environment.External, swept.Warnings)
	}
	o.requireState(before, "a normal end")

	long := func(name string) {
		o.ctl("run", "--detach", o.file(name, "bench", pid, joins, "space: {cpu: [5%], "+o.variable+"}", "measure: {warmup: 0s, duration: 1h}"))
		if o.awaitWindow(name, 0); maps.Equal(o.state(), before) {
			o.Error("the campaign has changed nothing")
		}
	}
	long("cancelled")
	o.ctl("cancel", "cancelled")
	o.requireState(before, "a cancel")
	long("killed")
	o.stop(syscall.SIGKILL)
	// With no store the campaign cannot go on, so only the start of the daemon can put things back.
	o.adoptStore("format1")
	o.start()
	o.requireState(before, "a kill and a restart")

	const brief = "measure: {warmup: 0s, duration: 1s, repeats: 1, max_failures: 1}"
	o.refused([]string{"run", o.file("theirs", "theirs", pid, tpccWorkload, "space: {cpu: [50%]}", brief)}, "no table")
	o.refused([]string{"plan", o.file("blind", "bench", "", joins, "space: {cpu: [50%]}")}, "would limit nothing")
	o.refused([]string{"plan", o.file("mistaken", "bench", fmt.Sprint("pid: ", o.daemon.Process.Pid), joins, "space: {cpu: [50%]}")}, "holds 0 database servers")
	o.ctl("run", o.file("remote", "bench", "", tpccWorkload, "space: {connections: [2]}", brief))
	if run := o.table("export", "remote", "--runs")[0]; run.number("tpmC") <= 0 || run["cpu_used"] != "" {
		o.Error(run)
	}
	o.requireState(before, "refusals, and a campaign without limits")
	for _, shown := range []string{
		o.log.String(), o.ctl("show", "remote"), o.ctl("status", "remote", "--format", "json"), o.ctl("export", "remote", "--runs", "--format", "json"),
		o.writtenReport("remote"), o.served("/v1/datasets/remote"),
	} {
		if strings.Contains(shown, outsidersPassword) {
			o.Errorf("the password is in %.200s", shown)
		}
	}
}
