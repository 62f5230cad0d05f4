package tpcc_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"harness/internal/engine"
	"harness/internal/hosttest"
	"harness/internal/hosttest/systemtest"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/tpcc"
)

func (l loaded) number(t *testing.T, query string) (n int64) {
	t.Helper()
	hosttest.Must(t, l.db.QueryRow(query).Scan(&n))
	return n
}

func (l loaded) exec(t *testing.T, statements string) {
	t.Helper()
	_, err := l.db.Exec(statements)
	hosttest.Must(t, err)
}

func (l loaded) broken(t *testing.T) (conditions []int) {
	t.Helper()
	findings, err := tpcc.Check(t.Context(), l.Database, l.warehouses)
	if err != nil || len(findings) != 12 {
		t.Fatalf("%v, %v", findings, err)
	}
	for _, finding := range findings {
		if finding.Violations > 0 {
			conditions = append(conditions, finding.Condition)
		}
	}
	return conditions
}

// runUntil drives the database until its window is as wanted, or a transaction fails.
func (l loaded) runUntil(t *testing.T, options tpcc.Options, what string, wanted func(record.Window) bool) record.Window {
	t.Helper()
	hosttest.Must(t, tpcc.Prepare(t.Context(), l.Database, options))
	driver, err := tpcc.Connect(t.Context(), l.Database, options)
	hosttest.Must(t, err)
	driver.Start()
	hosttest.Must(t, systemtest.StopWhen(t, driver, what, func() bool { return wanted(driver.Window()) }))
	return driver.Window()
}

// runsMatchRows drives both protocols, and compares what they report with what they did.
func (l loaded) runsMatchRows(t *testing.T) {
	counts := func() [3]int64 {
		return [3]int64{l.number(t, "SELECT COUNT(*) FROM orders"), l.number(t, "SELECT COUNT(*) FROM history"), l.number(t, "SELECT SUM(c_delivery_cnt) FROM customer")}
	}
	for _, protocol := range []tpcc.Protocol{tpcc.Procedures, tpcc.Batches} {
		before := counts()
		options := tpcc.Options{Warehouses: l.warehouses, Connections: 16, Seed: 7, Protocol: protocol}
		result := l.runUntil(t, options, "two seconds with every kind of transaction", func(w record.Window) bool {
			return w.Seconds >= 2 && !slices.ContainsFunc(w.Latencies, func(l record.Latency) bool { return l.Count == 0 })
		})
		var series int64
		for _, count := range result.Series {
			series += count
		}
		want := [3]int64{before[0] + result.Commits(), before[1] + result.Latencies[tpcc.Payment].Count, before[2] + 10*result.Latencies[tpcc.Delivery].Count}
		disordered := slices.ContainsFunc(result.Latencies, func(l record.Latency) bool { return l.P50 > l.P99 })
		if got := counts(); got != want || series != result.Commits() || disordered || result.Errors > 0 {
			t.Errorf("%s: orders, payments and deliveries are %v, not %v: %+v", protocol, got, want, result)
		}
		// Under READ COMMITTED only a deadlock causes a retry. InnoDB also locks gaps, in no fixed order.
		if l.Syntax().Dialect == "postgres" && result.Retries > 0 {
			t.Errorf("%s: %d deadlocks", protocol, result.Retries)
		}
		t.Logf("%s: %d New-Orders, %d rollbacks, %d retries", protocol, result.Commits(), result.Rollbacks, result.Retries)
	}
	if ordered, taken := l.number(t, "SELECT SUM(ol_quantity) FROM order_line WHERE ol_o_id > 3000"), l.number(t, "SELECT SUM(s_ytd) FROM stock"); ordered != taken {
		t.Errorf("%d were ordered, and %d left the stock", ordered, taken)
	}
	if remote, counted := l.number(t, "SELECT COUNT(*) FROM order_line WHERE ol_supply_w_id <> ol_w_id"), l.number(t, "SELECT SUM(s_remote_cnt) FROM stock"); remote != counted {
		t.Errorf("%d lines were remote, and the stock counts %d", remote, counted)
	}
	if broken := l.broken(t); broken != nil {
		t.Errorf("conditions %v are broken after the runs", broken)
	}
	l.flushPaysTheDebt(t)
}

func (l loaded) flushPaysTheDebt(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	hosttest.Must(t, l.server.Flush(ctx))
	counters, err := l.server.Counters(ctx)
	if debt := counters.Debt; err != nil || debt.Dirty > quantity.MiB || debt.Age > debt.MaxAge/20 || debt.Upkeep > quantity.Bandwidth(quantity.MiB) {
		t.Errorf("the debt after a flush is %+v: %v", debt, err)
	}
}

// conflictsAreRetried needs an isolation level under which transactions lose conflicts.
func (l loaded) conflictsAreRetried(t *testing.T) {
	for _, protocol := range []tpcc.Protocol{tpcc.Procedures, tpcc.Batches} {
		before := l.number(t, "SELECT COUNT(*) FROM orders")
		options := tpcc.Options{Warehouses: 1, Connections: 8, Protocol: protocol}
		result := l.runUntil(t, options, "orders and retries", func(w record.Window) bool { return w.Retries >= 10 && w.Commits() >= 10 })
		if added := l.number(t, "SELECT COUNT(*) FROM orders") - before; added != result.Commits() {
			t.Errorf("%s: %d orders added; %+v", protocol, added, result)
		}
	}
}

func (l loaded) stopDropsHungConnections(t *testing.T) {
	lock, err := l.db.Begin()
	hosttest.Must(t, err)
	defer func() { hosttest.Must(t, lock.Rollback()) }()
	_, err = lock.Exec("UPDATE district SET d_tax = 0")
	hosttest.Must(t, err)
	driver, err := tpcc.Connect(t.Context(), l.Database, tpcc.Options{Warehouses: 1, Connections: 2, Protocol: tpcc.Batches})
	hosttest.Must(t, err)
	driver.Start()
	hosttest.Await(t, "a wait for the lock", func() bool { return driver.Stalled() && driver.LongestWait() > 300*time.Millisecond })
	if err := driver.Stop(10 * time.Millisecond); !errors.Is(err, record.ErrHung) {
		t.Errorf("Stop returned %v", err)
	}
}

func (l loaded) everyConditionCanFail(t *testing.T) {
	l.exec(t, `UPDATE warehouse SET w_ytd = w_ytd + 1 WHERE w_id = 1; UPDATE district SET d_next_o_id = d_next_o_id + 1 WHERE d_id = 1`)
	newest := l.number(t, "SELECT MAX(no_o_id) FROM new_order WHERE no_w_id = 1 AND no_d_id = 2")
	l.exec(t, fmt.Sprint("DELETE FROM new_order WHERE no_w_id = 1 AND no_d_id = 2 AND no_o_id = ", newest-1))
	l.warehouses = 1
	if got, want := l.broken(t), []int{1, 2, 3, 5, 8, 11}; !slices.Equal(got, want) {
		t.Errorf("conditions %v are broken, not %v", got, want)
	}
	l.exec(t, `DELETE FROM order_line WHERE ol_o_id = 5 AND ol_number = 1; UPDATE order_line SET ol_delivery_d = NULL WHERE ol_o_id = 6;
		UPDATE district SET d_ytd = d_ytd + 2 WHERE d_id = 3; UPDATE customer SET c_balance = c_balance + 0.01 WHERE c_id = 7`)
	if got := l.broken(t); len(got) != 12 {
		t.Errorf("only conditions %v are broken", got)
	}
}

// refusals ends by cutting a load short.
func (l loaded) refusals(t *testing.T) {
	_, loadErr := tpcc.Load(t.Context(), l.Database, tpcc.LoadOptions{Warehouses: 1})
	_, sizeErr := tpcc.Check(t.Context(), l.Database, 3)
	l.exec(t, "DELETE FROM item WHERE i_id = 1")
	_, rowsErr := tpcc.Check(t.Context(), l.Database, 1)
	_, shortErr := tpcc.Load(t.Context(), dropsRows{l.Database}, tpcc.LoadOptions{Warehouses: 1, Replace: true})
	unfinishedErr := tpcc.Prepare(t.Context(), l.Database, tpcc.Options{Warehouses: 1})
	for want, err := range map[string]error{
		"already has a table": loadErr, "has 2 warehouses": sizeErr, "99999 rows": rowsErr, "kept 0 of": shortErr, "did not finish": unfinishedErr,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v does not say %q", err, want)
		}
	}
}

// dropsRows is a server that loses every row of a load, and reports success.
type dropsRows struct{ engine.Database }

func (dropsRows) BulkLoad(_ context.Context, _ *sql.DB, _ string, rows io.Reader) error {
	_, err := io.Copy(io.Discard, rows)
	return err
}

// testEngine needs two warehouses, and the statements that turn stricter isolation on and off for new connections.
func (l loaded) testEngine(t *testing.T, strict, usual string) {
	t.Run("transactions follow their clauses", l.followClauses)
	t.Run("runs match rows", l.runsMatchRows)
	t.Run("conflicts are retried", func(t *testing.T) {
		l.exec(t, strict)
		defer l.exec(t, usual)
		l.conflictsAreRetried(t)
	})
	t.Run("every condition can fail", l.everyConditionCanFail)
	t.Run("hung connections are dropped", l.stopDropsHungConnections)
	t.Run("refusals", l.refusals)
}

func TestMariaDB(t *testing.T) {
	l := load(t, hosttest.Program(t, "mariadbd"), 2)
	l.testEngine(t, "SET GLOBAL innodb_snapshot_isolation = ON", "SET GLOBAL innodb_snapshot_isolation = OFF")
	t.Run("a server without local_infile gets the same rows", func(t *testing.T) {
		checksum := func(options tpcc.LoadOptions) []string {
			_, err := tpcc.Load(t.Context(), l.Database, options)
			hosttest.Must(t, err)
			return l.values(t, "CHECKSUM TABLE order_line")
		}
		// An unfinished load may be replaced unasked.
		streamed := checksum(tpcc.LoadOptions{Warehouses: 1})
		l.exec(t, "SET GLOBAL local_infile = OFF")
		if inserted := checksum(tpcc.LoadOptions{Warehouses: 1, Replace: true}); !slices.Equal(inserted, streamed) {
			t.Errorf("checksums %s and %s", inserted, streamed)
		}
	})
	l.warehouses = 1
	l.exec(t, "SET GLOBAL local_infile = ON")
	t.Run("a server that demands keys", l.loadsWhereKeysAreDemanded)
}

func TestMySQL(t *testing.T) { load(t, hosttest.MySQL(t), 1).runsMatchRows(t) }

func TestPostgres(t *testing.T) {
	l := load(t, hosttest.Postgres(t), 2)
	t.Run("a load leaves nothing for autovacuum", func(t *testing.T) {
		if pending := l.values(t, `SELECT relname FROM pg_stat_user_tables JOIN pg_class USING (relname)
			WHERE n_ins_since_vacuum + n_mod_since_analyze > 0 OR last_vacuum IS NULL OR relallvisible < relpages`); pending != nil {
			t.Errorf("%v are not clean", pending)
		}
	})
	l.testEngine(t, "ALTER DATABASE tpcc SET default_transaction_isolation = serializable", "ALTER DATABASE tpcc RESET ALL")
}

func TestNewestPostgres(t *testing.T) { load(t, hosttest.NewestPostgres(t), 1).runsMatchRows(t) }
