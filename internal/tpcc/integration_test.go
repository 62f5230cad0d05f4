package tpcc_test

import (
	"database/sql"
	"slices"
	"strings"
	"testing"
	"time"

	"harness/internal/hosttest"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
	"harness/internal/tpcc"
)

// A loaded is a real server with a fresh load.
type loaded struct {
	tpcc.Database
	db         *sql.DB
	warehouses int
}

func load(t *testing.T, program string, warehouses int) loaded {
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
	db, err := instance.Database.Open(t.Context())
	hosttest.Must(t, err)
	t.Cleanup(func() { db.Close() })
	return loaded{instance.Database, db, warehouses}
}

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

// runsMatchRows drives both protocols, and compares what they report with what they did.
func (l loaded) runsMatchRows(t *testing.T) {
	counts := func() [3]int64 {
		return [3]int64{l.number(t, "SELECT COUNT(*) FROM orders"), l.number(t, "SELECT COUNT(*) FROM history"), l.number(t, "SELECT SUM(c_delivery_cnt) FROM customer")}
	}
	for _, protocol := range []tpcc.Protocol{tpcc.Procedures, tpcc.Batches} {
		before := counts()
		result, err := tpcc.Run(t.Context(), l.Database, tpcc.Options{Warehouses: l.warehouses, Connections: 16, Seed: 7, Protocol: protocol}, 0, 2*time.Second)
		hosttest.Must(t, err)
		var series int64
		for _, count := range result.Series {
			series += count
		}
		want := [3]int64{before[0] + result.NewOrders, before[1] + result.Latencies[tpcc.Payment].Count, before[2] + 10*result.Latencies[tpcc.Delivery].Count}
		idle := slices.ContainsFunc(result.Latencies, func(l record.Latency) bool { return l.Count == 0 || l.P50 > l.P99 })
		if got := counts(); got != want || series != result.NewOrders || idle || result.Errors > 0 {
			t.Errorf("%s: orders, payments and deliveries are %v, not %v: %+v", protocol, got, want, result)
		}
		t.Logf("%s: %d New-Orders, %d rollbacks, %d retries", protocol, result.NewOrders, result.Rollbacks, result.Retries)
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
}

func TestMariaDB(t *testing.T) {
	l := load(t, hosttest.Program(t, "mariadbd"), 2)
	t.Run("a New-Order follows the clause", func(t *testing.T) {
		l.exec(t, "UPDATE stock SET s_quantity = 15 WHERE s_i_id <= 4")
		// Item 1 is on two lines, and item 4 comes from the other warehouse.
		hosttest.Must(t, l.SendNewOrder(t.Context(), tpcc.Procedures, 1, 3, 9, 1, 1, 4, 2, 1, 5, 3, 1, 6, 4, 2, 1, 1, 1, 4))
		var stock string
		hosttest.Must(t, l.db.QueryRow(`SELECT GROUP_CONCAT(CONCAT_WS('/', s_w_id, s_i_id, s_quantity, s_order_cnt, s_remote_cnt) ORDER BY s_i_id)
			FROM stock WHERE s_ytd > 0`).Scan(&stock))
		if want := "1/1/98/2/0,1/2/10/1/0,1/3/100/1/0,2/4/14/1/1"; stock != want {
			t.Errorf("the stock is %s, not %s", stock, want)
		}
		if right := l.number(t, `SELECT COUNT(*) FROM orders, order_line, item, stock WHERE o_id = 3001 AND o_c_id = 9 AND o_all_local = 0 AND ol_o_id = 3001
			AND i_id = ol_i_id AND s_i_id = ol_i_id AND s_w_id = ol_supply_w_id AND ol_amount = ol_quantity * i_price AND ol_dist_info = s_dist_03`); right != 5 {
			t.Errorf("%d of 5 lines are right", right)
		}
	})
	t.Run("runs match rows", l.runsMatchRows)
	t.Run("snapshot isolation is retried", func(t *testing.T) {
		l.exec(t, "SET GLOBAL innodb_snapshot_isolation = ON")
		defer l.exec(t, "SET GLOBAL innodb_snapshot_isolation = OFF")
		before := l.number(t, "SELECT COUNT(*) FROM orders")
		result, err := tpcc.Run(t.Context(), l.Database, tpcc.Options{Warehouses: 1, Connections: 8, Protocol: tpcc.Procedures}, 0, time.Second)
		if added := l.number(t, "SELECT COUNT(*) FROM orders") - before; err != nil || result.Retries == 0 || added != result.NewOrders {
			t.Errorf("%d orders added; %+v, %v", added, result, err)
		}
	})
	t.Run("every condition can fail", func(t *testing.T) {
		l.exec(t, `UPDATE warehouse SET w_ytd = w_ytd + 1 WHERE w_id = 2; UPDATE district SET d_next_o_id = d_next_o_id + 1 WHERE d_id = 1;
			DELETE FROM new_order WHERE no_d_id = 2 AND no_o_id = 2990`)
		if got, want := l.broken(t), []int{1, 2, 3, 5, 8, 11}; !slices.Equal(got, want) {
			t.Errorf("conditions %v are broken, not %v", got, want)
		}
		l.exec(t, `DELETE FROM order_line WHERE ol_o_id = 5 AND ol_number = 1; UPDATE order_line SET ol_delivery_d = NULL WHERE ol_o_id = 6;
			UPDATE district SET d_ytd = d_ytd + 1 WHERE d_id = 3; UPDATE customer SET c_balance = c_balance + 0.01 WHERE c_id = 7`)
		if got := l.broken(t); len(got) != 12 {
			t.Errorf("only conditions %v are broken", got)
		}
	})
	t.Run("refusals", func(t *testing.T) {
		_, loadErr := tpcc.Load(t.Context(), l.Database, tpcc.LoadOptions{Warehouses: 1})
		_, sizeErr := tpcc.Check(t.Context(), l.Database, 3)
		l.exec(t, "DELETE FROM item WHERE i_id = 1")
		_, rowsErr := tpcc.Check(t.Context(), l.Database, 1)
		l.exec(t, "ALTER TABLE stock COMMENT 'harness: load not finished'")
		unfinishedErr := tpcc.Prepare(t.Context(), l.Database, tpcc.Options{Warehouses: 1})
		for want, err := range map[string]error{"--replace": loadErr, "has 2 warehouses": sizeErr, "99999 rows": rowsErr, "did not finish": unfinishedErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%v does not say %q", err, want)
			}
		}
	})
	t.Run("a server without local_infile gets the same rows", func(t *testing.T) {
		checksum := func(name string) string {
			_, err := tpcc.Load(t.Context(), l.Named(name), tpcc.LoadOptions{Warehouses: 1, Seed: 5})
			hosttest.Must(t, err)
			var table, sum string
			hosttest.Must(t, l.db.QueryRow("CHECKSUM TABLE "+name+".order_line").Scan(&table, &sum))
			return sum
		}
		streamed := checksum("streamed")
		l.exec(t, "SET GLOBAL local_infile = OFF")
		if inserted := checksum("inserted"); inserted != streamed {
			t.Errorf("checksums %s and %s", inserted, streamed)
		}
	})
}

func TestMySQL(t *testing.T) { load(t, hosttest.MySQL(t), 1).runsMatchRows(t) }
