-- Clause 2.6.2.2.
START TRANSACTION;
{{template "find customer" .}}

SELECT MAX(o_id) INTO @latest FROM orders WHERE o_w_id = :cw AND o_d_id = :cd AND o_c_id = @customer;

SELECT c_id, c_first, c_middle, c_last, c_balance, o_id, o_entry_d, o_carrier_id,
  ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_delivery_d
FROM customer, orders, order_line
WHERE c_w_id = :cw AND c_d_id = :cd AND c_id = @customer AND o_w_id = :cw AND o_d_id = :cd AND o_id = @latest
  AND ol_w_id = :cw AND ol_d_id = :cd AND ol_o_id = @latest;

COMMIT;
