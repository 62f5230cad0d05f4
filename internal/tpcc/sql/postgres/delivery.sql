-- Clause 2.7.4.2, for all ten districts in one transaction. A district with nothing to deliver has no row.
--
-- The locking read keeps two deliveries from choosing the same order: the later one waits, and then
-- passes over the deleted row to the next. Both go through the districts in order, so cannot deadlock.
WITH oldest AS MATERIALIZED (
  SELECT d, o FROM generate_series(1, 10) d, LATERAL (
    SELECT no_o_id AS o FROM new_order WHERE no_w_id = :w AND no_d_id = d ORDER BY no_o_id LIMIT 1 FOR UPDATE
  ) head
),
removed AS (
  DELETE FROM new_order USING oldest WHERE no_w_id = :w AND no_d_id = d AND no_o_id = o RETURNING d, o
),
carried AS (
  UPDATE orders SET o_carrier_id = :carrier FROM removed WHERE o_w_id = :w AND o_d_id = d AND o_id = o
  RETURNING d, o, o_c_id AS c
),
dated AS (
  UPDATE order_line SET ol_delivery_d = LOCALTIMESTAMP FROM carried WHERE ol_w_id = :w AND ol_d_id = d AND ol_o_id = o
  RETURNING d, o, c, ol_amount
)
UPDATE customer SET c_balance = c_balance + amount, c_delivery_cnt = c_delivery_cnt + 1
FROM (SELECT d, o, c, sum(ol_amount) AS amount FROM dated GROUP BY d, o, c ORDER BY d) owed
WHERE c_w_id = :w AND c_d_id = d AND c_id = c
RETURNING concat_ws('|', d, o);
