-- Clause 2.6.2.2. One statement sees one state of the database, at any isolation level.
SELECT concat_ws('|', c_id, c_first, c_middle, c_last, c_balance, o_id, o_entry_d, o_carrier_id, (
  SELECT string_agg(concat_ws('|', ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_delivery_d), ',')
  FROM order_line WHERE ol_w_id = :cw AND ol_d_id = :cd AND ol_o_id = o_id))
FROM customer, LATERAL (
  SELECT o_id, o_entry_d, o_carrier_id FROM orders WHERE o_w_id = :cw AND o_d_id = :cd AND o_c_id = c_id
  ORDER BY o_id DESC LIMIT 1
) latest
WHERE c_w_id = :cw AND c_d_id = :cd AND c_id = {{template "customer number" .}};
