// Package tpcc loads, drives and checks a TPC-C-like database on MariaDB or
// MySQL. Clause numbers refer to the TPC-C specification, revision 5.11. Its
// figures are not audited TPC-C results. It imports nothing else from the project.
package tpcc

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

// A table is its layout (clause 1.3) and its population (clause 4.3.3.1).
type table struct {
	name     string
	columns  string
	populate func(population, *rowWriter)
}

// tables lists the slowest to load first.
func tables() []table {
	return []table{
		{"order_line", `
			ol_o_id INT NOT NULL, ol_d_id TINYINT NOT NULL, ol_w_id SMALLINT NOT NULL, ol_number TINYINT NOT NULL,
			ol_i_id INT NOT NULL, ol_supply_w_id SMALLINT NOT NULL, ol_delivery_d DATETIME,
			ol_quantity TINYINT NOT NULL, ol_amount DECIMAL(6,2) NOT NULL, ol_dist_info CHAR(24) NOT NULL,
			PRIMARY KEY (ol_w_id, ol_d_id, ol_o_id, ol_number)`, population.orderLines},
		{"stock", `
			s_i_id INT NOT NULL, s_w_id SMALLINT NOT NULL, s_quantity SMALLINT NOT NULL,
			s_dist_01 CHAR(24) NOT NULL, s_dist_02 CHAR(24) NOT NULL, s_dist_03 CHAR(24) NOT NULL,
			s_dist_04 CHAR(24) NOT NULL, s_dist_05 CHAR(24) NOT NULL, s_dist_06 CHAR(24) NOT NULL,
			s_dist_07 CHAR(24) NOT NULL, s_dist_08 CHAR(24) NOT NULL, s_dist_09 CHAR(24) NOT NULL,
			s_dist_10 CHAR(24) NOT NULL, s_ytd INT NOT NULL, s_order_cnt INT NOT NULL, s_remote_cnt INT NOT NULL,
			s_data VARCHAR(50) NOT NULL,
			PRIMARY KEY (s_w_id, s_i_id)`, population.stock},
		{"customer", `
			c_id INT NOT NULL, c_d_id TINYINT NOT NULL, c_w_id SMALLINT NOT NULL,
			c_first VARCHAR(16) NOT NULL, c_middle CHAR(2) NOT NULL, c_last VARCHAR(16) NOT NULL,
			` + addressColumns("c") + `, c_phone CHAR(16) NOT NULL, c_since DATETIME NOT NULL,
			c_credit CHAR(2) NOT NULL, c_credit_lim DECIMAL(12,2) NOT NULL, c_discount DECIMAL(4,4) NOT NULL,
			c_balance DECIMAL(12,2) NOT NULL, c_ytd_payment DECIMAL(12,2) NOT NULL,
			c_payment_cnt INT NOT NULL, c_delivery_cnt INT NOT NULL, c_data VARCHAR(500) NOT NULL,
			PRIMARY KEY (c_w_id, c_d_id, c_id), KEY by_name (c_w_id, c_d_id, c_last, c_first)`, population.customers},
		{"item", `
			i_id INT NOT NULL, i_im_id INT NOT NULL, i_name VARCHAR(24) NOT NULL,
			i_price DECIMAL(5,2) NOT NULL, i_data VARCHAR(50) NOT NULL,
			PRIMARY KEY (i_id)`, population.items},
		{"orders", `
			o_id INT NOT NULL, o_d_id TINYINT NOT NULL, o_w_id SMALLINT NOT NULL, o_c_id INT NOT NULL,
			o_entry_d DATETIME NOT NULL, o_carrier_id TINYINT, o_ol_cnt TINYINT NOT NULL, o_all_local TINYINT NOT NULL,
			PRIMARY KEY (o_w_id, o_d_id, o_id), KEY by_customer (o_w_id, o_d_id, o_c_id, o_id)`, population.orders},
		{"history", `
			h_c_id INT NOT NULL, h_c_d_id TINYINT NOT NULL, h_c_w_id SMALLINT NOT NULL,
			h_d_id TINYINT NOT NULL, h_w_id SMALLINT NOT NULL, h_date DATETIME NOT NULL,
			h_amount DECIMAL(6,2) NOT NULL, h_data VARCHAR(24) NOT NULL`, population.history},
		{"new_order", `
			no_o_id INT NOT NULL, no_d_id TINYINT NOT NULL, no_w_id SMALLINT NOT NULL,
			PRIMARY KEY (no_w_id, no_d_id, no_o_id)`, population.newOrders},
		// The two year-to-date totals are wider than the clause's twelve
		// digits, which a few hours without think times would overflow.
		{"district", `
			d_id TINYINT NOT NULL, d_w_id SMALLINT NOT NULL, d_name VARCHAR(10) NOT NULL,
			` + addressColumns("d") + `, d_tax DECIMAL(4,4) NOT NULL, d_ytd DECIMAL(18,2) NOT NULL, d_next_o_id INT NOT NULL,
			PRIMARY KEY (d_w_id, d_id)`, population.districts},
		{"warehouse", `
			w_id SMALLINT NOT NULL, w_name VARCHAR(10) NOT NULL,
			` + addressColumns("w") + `, w_tax DECIMAL(4,4) NOT NULL, w_ytd DECIMAL(18,2) NOT NULL,
			PRIMARY KEY (w_id)`, population.warehouseRows},
	}
}

func addressColumns(p string) string {
	return p + "_street_1 VARCHAR(20) NOT NULL, " + p + "_street_2 VARCHAR(20) NOT NULL, " +
		p + "_city VARCHAR(20) NOT NULL, " + p + "_state CHAR(2) NOT NULL, " + p + "_zip CHAR(9) NOT NULL"
}
