package tpcc

// deliveryScript is clause 2.7.4.2, for all ten districts in one transaction.
// A district with nothing to deliver keeps a NULL, which matches no row.
func deliveryScript() *script {
	const n = districtsPerWarehouse
	return newScript("delivery", []string{"w", "carrier"},
		"SET "+each(n, "@oldest# = NULL", ", "),
		// The locking read keeps two deliveries from choosing the same order.
		each(n, "SELECT no_o_id INTO @oldest# FROM new_order WHERE no_w_id = :w AND no_d_id = # ORDER BY no_o_id LIMIT 1 FOR UPDATE", ";"),
		"DELETE FROM new_order WHERE no_w_id = :w AND ("+each(n, "no_d_id = # AND no_o_id = @oldest#", " OR ")+")",
		// A subquery of two rows is an error, so this fails unless every chosen order was deleted.
		"SET @deleted = ROW_COUNT()",
		"SET @deleted = (SELECT 1 UNION ALL SELECT 2 FROM DUAL WHERE @deleted <> "+each(n, "(@oldest# IS NOT NULL)", " + ")+")",
		"UPDATE orders SET o_carrier_id = :carrier WHERE o_w_id = :w AND ("+each(n, "o_d_id = # AND o_id = @oldest#", " OR ")+")",
		"UPDATE order_line SET ol_delivery_d = NOW() WHERE ol_w_id = :w AND ("+each(n, "ol_d_id = # AND ol_o_id = @oldest#", " OR ")+")",
		each(n, `UPDATE customer SET c_delivery_cnt = c_delivery_cnt + 1,
			c_balance = c_balance + (SELECT SUM(ol_amount) FROM order_line WHERE ol_w_id = :w AND ol_d_id = # AND ol_o_id = @oldest#)
			WHERE c_w_id = :w AND c_d_id = # AND c_id = (SELECT o_c_id FROM orders WHERE o_w_id = :w AND o_d_id = # AND o_id = @oldest#)`, ";"),
	)
}

// delivery draws the input of clause 2.7.1.
func (in *inputs) delivery(home int) request {
	return request{kind: Delivery, script: in.scripts.delivery, arguments: append(in.arguments[:0], home, in.between(1, 10))}
}
