package tpcc

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"harness/internal/engine"
)

// Finding is the result of one consistency condition.
type Finding struct {
	Condition   int
	Description string
	// Violations counts the warehouses, districts, customers or orders that break it.
	Violations int64
}

// conditions describes the queries of conditions.sql, in the order of clause 3.3.2.
var conditions = [...]string{
	"a warehouse's year-to-date total is the sum of its districts'",
	"a district's next order number follows its last order and last new order",
	"a district's new orders are consecutive",
	"a district has as many order lines as its orders say",
	"an order has no carrier exactly when it is a new order",
	"an order has as many lines as it says",
	"a line has no delivery date exactly when its order has no carrier",
	"a warehouse's year-to-date total is the sum of its history",
	"a district's year-to-date total is the sum of its history",
	"a customer's balance is deliveries less payments",
	"a district has 2100 more orders than new orders, apart from deliveries",
	"a customer's balance and payments add up to deliveries",
}

// Check tests the twelve consistency conditions on the first so many warehouses.
func Check(ctx context.Context, database engine.Database, warehouses int) ([]Finding, error) {
	db, err := openPool(ctx, database)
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
	queries, err := db.statements("conditions.sql", nil)
	if err != nil {
		return nil, err
	}
	var findings []Finding
	for i, description := range conditions {
		finding := Finding{Condition: i + 1, Description: description}
		for w := 1; w <= warehouses; w++ {
			violations, err := db.count(ctx, strings.ReplaceAll(queries[i], ":w", strconv.Itoa(w)))
			if err != nil {
				return nil, fmt.Errorf("condition %d: %w", finding.Condition, err)
			}
			finding.Violations += violations
		}
		findings = append(findings, finding)
	}
	return findings, nil
}

// requireCardinalities covers the tables that never grow. Empty ones would meet every condition.
func requireCardinalities(ctx context.Context, db pool, warehouses int) error {
	inRange := " BETWEEN 1 AND " + strconv.Itoa(warehouses)
	for _, fixed := range []struct {
		table, where string
		rows         int
	}{
		{"item", "TRUE", items},
		{"stock", "s_w_id" + inRange, warehouses * items},
		{"district", "d_w_id" + inRange, warehouses * districtsPerWarehouse},
		{"customer", "c_w_id" + inRange, warehouses * districtsPerWarehouse * customersPerDistrict},
	} {
		rows, err := db.count(ctx, "SELECT COUNT(*) FROM "+fixed.table+" WHERE "+fixed.where)
		if err != nil {
			return err
		}
		if rows != int64(fixed.rows) {
			return fmt.Errorf("table %s has %d rows where it should have %d; load the database again", fixed.table, rows, fixed.rows)
		}
	}
	return nil
}
