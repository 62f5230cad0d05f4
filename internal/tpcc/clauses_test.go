package tpcc_test

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	"harness/internal/hosttest"
	"harness/internal/tpcc"
)

// cells reads every value of every result.
func cells(t *testing.T, rows *sql.Rows) (values []string) {
	t.Helper()
	defer rows.Close()
	for more := true; more; more = rows.NextResultSet() {
		for rows.Next() {
			columns, err := rows.Columns()
			hosttest.Must(t, err)
			row := make([]any, len(columns))
			for i := range row {
				row[i] = new(sql.NullString)
			}
			hosttest.Must(t, rows.Scan(row...))
			for _, cell := range row {
				values = append(values, cell.(*sql.NullString).String)
			}
		}
	}
	hosttest.Must(t, rows.Err())
	return values
}

func (l loaded) values(t *testing.T, query string) []string {
	t.Helper()
	rows, err := l.db.Query(query)
	hosttest.Must(t, err)
	return cells(t, rows)
}

// call runs one transaction as a procedure, and returns the fields of its output.
func (l loaded) call(t *testing.T, call tpcc.Call) []string {
	t.Helper()
	setUp, transaction, err := call.Messages(t.Context(), l.Database, tpcc.Procedures)
	hosttest.Must(t, err)
	db := open(t, l.server, l.warehouses).db
	defer db.Close()
	db.SetMaxOpenConns(1)
	_, err = db.Exec(strings.Join(setUp, ";"))
	hosttest.Must(t, err)
	rows, err := db.Query(transaction)
	hosttest.Must(t, err)
	return strings.FieldsFunc(strings.Join(cells(t, rows), "|"), func(r rune) bool { return r == '|' || r == ',' })
}

// shows fails unless an output has every value that a query finds.
func (l loaded) shows(t *testing.T, output []string, query string) {
	t.Helper()
	wanted := l.values(t, query)
	if len(wanted) == 0 {
		t.Errorf("%s finds nothing", query)
	}
	for _, value := range wanted {
		if !slices.Contains(output, value) {
			t.Errorf("%s is missing from the output %v", value, output)
		}
	}
}

// followClauses needs a fresh load of two warehouses.
func (l loaded) followClauses(t *testing.T) {
	t.Run("New-Order", func(t *testing.T) {
		l.exec(t, "UPDATE stock SET s_quantity = 15 WHERE s_w_id IN (1, 2) AND s_i_id <= 4")
		// Item 1 is on two lines, and item 4 comes from the other warehouse.
		output := l.call(t, tpcc.Call{Kind: tpcc.NewOrder, Arguments: []int{1, 3, 9, 1, 1, 4, 2, 1, 5, 3, 1, 6, 4, 2, 1, 1, 1, 4}})
		stock := l.values(t, "SELECT CONCAT_WS('/', s_w_id, s_i_id, s_quantity, s_order_cnt, s_remote_cnt) FROM stock WHERE s_ytd > 0 ORDER BY s_i_id")
		if want := []string{"1/1/98/2/0", "1/2/10/1/0", "1/3/100/1/0", "2/4/14/1/1"}; !slices.Equal(stock, want) {
			t.Errorf("the stock is %s, not %s", stock, want)
		}
		const lines = ` FROM orders, order_line, item, stock WHERE o_w_id = 1 AND o_d_id = 3 AND o_id = 3001 AND o_c_id = 9 AND o_all_local = 0
			AND ol_w_id = 1 AND ol_d_id = 3 AND ol_o_id = 3001 AND i_id = ol_i_id AND s_i_id = ol_i_id AND s_w_id = ol_supply_w_id
			AND ol_amount = ol_quantity * i_price AND ol_dist_info = s_dist_03`
		if items := l.values(t, "SELECT i_id"+lines+" ORDER BY ol_number"); !slices.Equal(items, []string{"1", "2", "3", "4", "1"}) {
			t.Errorf("the lines that are right have the items %v", items)
		}
		l.shows(t, output, "SELECT o_id, i_name, i_price, s_quantity, ol_amount"+lines)
		l.shows(t, output, `SELECT c_last, c_credit, c_discount, w_tax, d_tax, (SELECT SUM(ol_amount)`+lines+`) * (1 - c_discount) * (1 + w_tax + d_tax)
			FROM warehouse, district, customer WHERE w_id = 1 AND d_w_id = 1 AND d_id = 3 AND c_w_id = 1 AND c_d_id = 3 AND c_id = 9`)
	})
	t.Run("Order-Status", func(t *testing.T) {
		output := l.call(t, tpcc.Call{Kind: tpcc.OrderStatus, Arguments: []int{1, 3, 9}})
		l.shows(t, output, `SELECT c_first, c_last, c_balance, ol_o_id, ol_i_id, ol_quantity, ol_amount FROM customer, order_line
			WHERE c_w_id = 1 AND c_d_id = 3 AND c_id = 9 AND ol_w_id = 1 AND ol_d_id = 3 AND ol_o_id = 3001`)
	})
	t.Run("Payment", func(t *testing.T) {
		// NURand favours 255, which the load's constant shifts to 341.
		const namesakes = "c_w_id = 2 AND c_d_id = 5 AND c_last = 'PRIPRESOUGHT'"
		l.exec(t, "UPDATE customer SET c_credit = 'BC' WHERE "+namesakes)
		customers := l.values(t, "SELECT c_id FROM customer WHERE "+namesakes+" ORDER BY c_first")
		if len(customers) < 3 {
			t.Fatalf("only %v have the name", customers)
		}
		middle := customers[(len(customers)-1)/2]
		output := l.call(t, tpcc.Call{Kind: tpcc.Payment, ByName: true, Arguments: []int{1, 4, 2, 5, 341, 123_45}})
		l.shows(t, output, fmt.Sprintf(`SELECT w_street_1, w_zip, d_city, c_id, c_first, c_phone, c_credit_lim, c_balance, LEFT(c_data, 200)
			FROM warehouse, district, customer, history WHERE w_id = 1 AND d_w_id = 1 AND d_id = 4 AND %s AND c_id = %s
			AND c_balance = -133.45 AND c_payment_cnt = 2 AND c_data LIKE '%[2]s 5 2 4 1 123.45 %%'
			AND h_c_id = c_id AND h_amount = 123.45 AND h_data = CONCAT(w_name, '    ', d_name)`, namesakes, middle))
	})
	t.Run("Delivery", func(t *testing.T) {
		l.call(t, tpcc.Call{Kind: tpcc.Delivery, Arguments: []int{2, 7}})
		if delivered := l.number(t, "SELECT COUNT(*) FROM orders WHERE o_w_id = 2 AND o_id = 2101 AND o_carrier_id = 7"); delivered != 10 {
			t.Errorf("%d districts' oldest orders were delivered", delivered)
		}
	})
	t.Run("Stock-Level", func(t *testing.T) {
		output := l.call(t, tpcc.Call{Kind: tpcc.StockLevel, Arguments: []int{1, 3, 99}})
		l.shows(t, output, `SELECT COUNT(DISTINCT s_i_id) FROM order_line, stock
			WHERE ol_w_id = 1 AND ol_d_id = 3 AND ol_o_id BETWEEN 2982 AND 3001 AND s_w_id = 1 AND s_i_id = ol_i_id AND s_quantity < 99`)
	})
}
