package tpcc

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"
)

// Finding is the result of one consistency condition.
type Finding struct {
	Condition   int
	Description string
	// Violations counts the warehouses, districts, customers or orders that break it.
	Violations int64
}

// A condition of clause 3.3.2 is a query that counts violations in warehouse :w.
type condition struct{ description, query string }

// balanced compares sums that several tables contribute to one key. Summing a
// union needs no index, and a key missing from one table still shows.
func balanced(key, having string, parts ...string) string {
	return "SELECT COUNT(*) FROM (SELECT 1 FROM (" + strings.Join(parts, " UNION ALL ") + ") parts GROUP BY " + key + " HAVING " + having + ") broken"
}

func conditions() []condition {
	const (
		nonzero   = "SUM(n) <> 0"
		delivered = `SELECT o_d_id, o_c_id, -ol_amount FROM orders JOIN order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
			WHERE o_w_id = :w AND ol_delivery_d IS NOT NULL`
		warehouseYTD = "SELECT w_id w, w_ytd n FROM warehouse WHERE w_id = :w"
	)
	return []condition{
		{"a warehouse's year-to-date total is the sum of its districts'", balanced("w", nonzero,
			warehouseYTD, "SELECT d_w_id, -d_ytd FROM district WHERE d_w_id = :w")},
		{"a district's next order number follows its last order and last new order", `
			SELECT COUNT(*) FROM district WHERE d_w_id = :w AND (
				NOT d_next_o_id - 1 <=> (SELECT MAX(o_id) FROM orders WHERE o_w_id = :w AND o_d_id = d_id)
				OR d_next_o_id - 1 <> (SELECT MAX(no_o_id) FROM new_order WHERE no_w_id = :w AND no_d_id = d_id))`},
		{"a district's new orders are consecutive", balanced("d", "MAX(o) - MIN(o) + 1 <> COUNT(*)",
			"SELECT no_d_id d, no_o_id o FROM new_order WHERE no_w_id = :w")},
		{"a district has as many order lines as its orders say", balanced("d", nonzero,
			"SELECT o_d_id d, o_ol_cnt n FROM orders WHERE o_w_id = :w",
			"SELECT ol_d_id, -COUNT(*) FROM order_line WHERE ol_w_id = :w GROUP BY ol_d_id")},
		{"an order has no carrier exactly when it is a new order", balanced("d, o", nonzero,
			"SELECT o_d_id d, o_id o, 1 n FROM orders WHERE o_w_id = :w AND o_carrier_id IS NULL",
			"SELECT no_d_id, no_o_id, -1 FROM new_order WHERE no_w_id = :w")},
		{"an order has as many lines as it says", balanced("d, o", nonzero,
			"SELECT o_d_id d, o_id o, o_ol_cnt n FROM orders WHERE o_w_id = :w",
			"SELECT ol_d_id, ol_o_id, -COUNT(*) FROM order_line WHERE ol_w_id = :w GROUP BY ol_d_id, ol_o_id")},
		{"a line has no delivery date exactly when its order has no carrier", `
			SELECT COUNT(*) FROM orders JOIN order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
			WHERE o_w_id = :w AND (ol_delivery_d IS NULL) <> (o_carrier_id IS NULL)`},
		{"a warehouse's year-to-date total is the sum of its history", balanced("w", nonzero,
			warehouseYTD, "SELECT h_w_id, -h_amount FROM history WHERE h_w_id = :w")},
		{"a district's year-to-date total is the sum of its history", balanced("d", nonzero,
			"SELECT d_id d, d_ytd n FROM district WHERE d_w_id = :w",
			"SELECT h_d_id, -h_amount FROM history WHERE h_w_id = :w")},
		{"a customer's balance is deliveries less payments", balanced("d, c", nonzero,
			"SELECT c_d_id d, c_id c, c_balance n FROM customer WHERE c_w_id = :w",
			"SELECT h_c_d_id, h_c_id, h_amount FROM history WHERE h_c_w_id = :w", delivered)},
		// As printed, condition 11 holds only until the first delivery.
		// Counting deliveries makes it hold for ever, and the same after a load.
		{"a district has 2100 more orders than new orders, apart from deliveries", balanced("d", "SUM(n) <> "+strconv.Itoa(firstUndelivered-1),
			"SELECT o_d_id d, 1 n FROM orders WHERE o_w_id = :w",
			"SELECT no_d_id, -1 FROM new_order WHERE no_w_id = :w",
			"SELECT c_d_id, -c_delivery_cnt FROM customer WHERE c_w_id = :w")},
		{"a customer's balance and payments add up to deliveries", balanced("d, c", nonzero,
			"SELECT c_d_id d, c_id c, c_balance + c_ytd_payment n FROM customer WHERE c_w_id = :w", delivered)},
	}
}

// Check tests the twelve consistency conditions on the first so many warehouses.
func Check(ctx context.Context, database Database, warehouses int) ([]Finding, error) {
	db, err := database.open(ctx)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	if err := requireLoaded(ctx, db, warehouses); err != nil {
		return nil, err
	}
	if err := requireCardinalities(ctx, db, warehouses); err != nil {
		return nil, err
	}
	var findings []Finding
	for i, c := range conditions() {
		finding := Finding{Condition: i + 1, Description: c.description}
		for w := 1; w <= warehouses; w++ {
			var violations int64
			if err := db.QueryRowContext(ctx, strings.ReplaceAll(c.query, ":w", strconv.Itoa(w))).Scan(&violations); err != nil {
				return nil, fmt.Errorf("condition %d: %w", finding.Condition, err)
			}
			finding.Violations += violations
		}
		findings = append(findings, finding)
	}
	return findings, nil
}

// requireCardinalities covers the tables that never grow. Empty ones would meet every condition.
func requireCardinalities(ctx context.Context, db *sql.DB, warehouses int) error {
	upTo := " BETWEEN 1 AND " + strconv.Itoa(warehouses)
	for _, fixed := range []struct {
		table, where string
		rows         int
	}{
		{"item", "TRUE", items},
		{"stock", "s_w_id" + upTo, warehouses * items},
		{"district", "d_w_id" + upTo, warehouses * districtsPerWarehouse},
		{"customer", "c_w_id" + upTo, warehouses * districtsPerWarehouse * customersPerDistrict},
	} {
		var rows int
		if err := db.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+fixed.table+" WHERE "+fixed.where).Scan(&rows); err != nil {
			return err
		}
		if rows != fixed.rows {
			return fmt.Errorf("table %s has %d rows where it should have %d; load the database again", fixed.table, rows, fixed.rows)
		}
	}
	return nil
}
