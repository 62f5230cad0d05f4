-- Clause 2.8.2.2. The scan of stock visits each distinct item once.
SELECT CAST(count(*) AS TEXT) FROM stock
WHERE s_w_id = :w AND s_quantity < :threshold AND s_i_id = ANY (ARRAY(
  SELECT ol_i_id FROM district, order_line
  WHERE d_w_id = :w AND d_id = :d AND ol_w_id = :w AND ol_d_id = :d AND ol_o_id >= d_next_o_id - 20 AND ol_o_id < d_next_o_id));
