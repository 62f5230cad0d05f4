-- The twelve conditions of clause 3.3.2, in order. Each counts its violations in warehouse :w.
-- Most sum what several tables contribute to one key. Summing a union needs no index, and a key
-- that is missing from one table still shows.

{{define "delivered amounts"}}
  SELECT o_d_id, o_c_id, -ol_amount
  FROM orders JOIN order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
  WHERE o_w_id = :w AND ol_delivery_d IS NOT NULL
{{end}}

-- 1
SELECT COUNT(*) FROM (SELECT 1 FROM (
  SELECT w_id w, w_ytd n FROM warehouse WHERE w_id = :w
  UNION ALL SELECT d_w_id, -d_ytd FROM district WHERE d_w_id = :w
) parts GROUP BY w HAVING SUM(n) <> 0) broken;

-- 2. A district must have orders, but need have no new ones.
SELECT COUNT(*) FROM district WHERE d_w_id = :w AND (
  COALESCE(d_next_o_id - 1 <> (SELECT MAX(o_id) FROM orders WHERE o_w_id = :w AND o_d_id = d_id), TRUE)
  OR d_next_o_id - 1 <> (SELECT MAX(no_o_id) FROM new_order WHERE no_w_id = :w AND no_d_id = d_id));

-- 3
SELECT COUNT(*) FROM (
  SELECT 1 FROM new_order WHERE no_w_id = :w GROUP BY no_d_id HAVING MAX(no_o_id) - MIN(no_o_id) + 1 <> COUNT(*)
) broken;

-- 4
SELECT COUNT(*) FROM (SELECT 1 FROM (
  SELECT o_d_id d, o_ol_cnt n FROM orders WHERE o_w_id = :w
  UNION ALL SELECT ol_d_id, -COUNT(*) FROM order_line WHERE ol_w_id = :w GROUP BY ol_d_id
) parts GROUP BY d HAVING SUM(n) <> 0) broken;

-- 5
SELECT COUNT(*) FROM (SELECT 1 FROM (
  SELECT o_d_id d, o_id o, 1 n FROM orders WHERE o_w_id = :w AND o_carrier_id IS NULL
  UNION ALL SELECT no_d_id, no_o_id, -1 FROM new_order WHERE no_w_id = :w
) parts GROUP BY d, o HAVING SUM(n) <> 0) broken;

-- 6
SELECT COUNT(*) FROM (SELECT 1 FROM (
  SELECT o_d_id d, o_id o, o_ol_cnt n FROM orders WHERE o_w_id = :w
  UNION ALL SELECT ol_d_id, ol_o_id, -COUNT(*) FROM order_line WHERE ol_w_id = :w GROUP BY ol_d_id, ol_o_id
) parts GROUP BY d, o HAVING SUM(n) <> 0) broken;

-- 7
SELECT COUNT(*) FROM orders JOIN order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id
WHERE o_w_id = :w AND (ol_delivery_d IS NULL) <> (o_carrier_id IS NULL);

-- 8
SELECT COUNT(*) FROM (SELECT 1 FROM (
  SELECT w_id w, w_ytd n FROM warehouse WHERE w_id = :w
  UNION ALL SELECT h_w_id, -h_amount FROM history WHERE h_w_id = :w
) parts GROUP BY w HAVING SUM(n) <> 0) broken;

-- 9
SELECT COUNT(*) FROM (SELECT 1 FROM (
  SELECT d_id d, d_ytd n FROM district WHERE d_w_id = :w
  UNION ALL SELECT h_d_id, -h_amount FROM history WHERE h_w_id = :w
) parts GROUP BY d HAVING SUM(n) <> 0) broken;

-- 10
SELECT COUNT(*) FROM (SELECT 1 FROM (
  SELECT c_d_id d, c_id c, c_balance n FROM customer WHERE c_w_id = :w
  UNION ALL SELECT h_c_d_id, h_c_id, h_amount FROM history WHERE h_c_w_id = :w
  UNION ALL {{template "delivered amounts"}}
) parts GROUP BY d, c HAVING SUM(n) <> 0) broken;

-- 11. As printed, it holds only until the first delivery. Counting deliveries makes it hold for
-- ever, and changes nothing straight after a load.
SELECT COUNT(*) FROM (SELECT 1 FROM (
  SELECT o_d_id d, 1 n FROM orders WHERE o_w_id = :w
  UNION ALL SELECT no_d_id, -1 FROM new_order WHERE no_w_id = :w
  UNION ALL SELECT c_d_id, -c_delivery_cnt FROM customer WHERE c_w_id = :w
) parts GROUP BY d HAVING SUM(n) <> 2100) broken;

-- 12
SELECT COUNT(*) FROM (SELECT 1 FROM (
  SELECT c_d_id d, c_id c, c_balance + c_ytd_payment n FROM customer WHERE c_w_id = :w
  UNION ALL {{template "delivered amounts"}}
) parts GROUP BY d, c HAVING SUM(n) <> 0) broken;
