// Package tpcc loads, drives and checks a TPC-C-like database on any engine that
// has a folder under sql. Clause numbers refer to the TPC-C specification,
// revision 5.11. Its figures are not audited TPC-C results. It imports no database driver.
package tpcc

import "harness/internal/populate"

// Cardinalities, from clause 4.2.2.
const (
	items                 = 100_000
	districtsPerWarehouse = 10
	customersPerDistrict  = 3000
	// firstUndelivered is the lowest order number that a load leaves in new_order.
	firstUndelivered = 2101
)

// MaxWarehouses bounds a load at about a terabyte.
const MaxWarehouses = 10_000

// DataVersion changes whenever a load with the same seed would give other
// bytes. It is part of a snapshot's key.
const DataVersion = 1

// A table has its layout (clause 1.3) in a dialect's schema.sql, with the
// columns in the order in which its population (clause 4.3.3.1) writes them.
type table struct {
	name string
	rows func(population, *populate.Rows)
}

// tables lists the slowest to load first.
func tables() []table {
	return []table{
		{"order_line", population.orderLines},
		{"stock", population.stock},
		{"customer", population.customers},
		{"item", population.items},
		{"orders", population.orders},
		{"history", population.history},
		{"new_order", population.newOrders},
		{"district", population.districts},
		{"warehouse", population.warehouseRows},
	}
}
