-- Clause 2.8.2.2.
START TRANSACTION;

SELECT d_next_o_id INTO @next_order FROM district WHERE d_w_id = :w AND d_id = :d;

SELECT STRAIGHT_JOIN COUNT(DISTINCT s_i_id) FROM order_line, stock
WHERE ol_w_id = :w AND ol_d_id = :d AND ol_o_id >= @next_order - 20 AND ol_o_id < @next_order
  AND s_w_id = :w AND s_i_id = ol_i_id AND s_quantity < :threshold;

COMMIT;
