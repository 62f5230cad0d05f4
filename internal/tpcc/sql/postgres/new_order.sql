-- Clause 2.4.2.2. After :w, :d and :c, the array holds each line's item, warehouse and quantity.
WITH line AS MATERIALIZED (
  SELECT n, $1[3 * n + 1] AS i, $1[3 * n + 2] AS w, $1[3 * n + 3] AS q FROM generate_series(1, cardinality($1) / 3 - 1) n
),
-- Rows are taken in key order, so that two orders cannot deadlock. An item may be on several lines.
-- Adding 91 whenever the quantity would fall below 10 is arithmetic modulo 91.
taken AS (
  UPDATE stock SET s_quantity = (s_quantity + 172 - quantity) % 91 + 10, s_ytd = s_ytd + quantity,
    s_order_cnt = s_order_cnt + lines, s_remote_cnt = s_remote_cnt + CASE w WHEN :w THEN 0 ELSE lines END
  FROM (SELECT w, i, sum(q) AS quantity, count(*) AS lines FROM line GROUP BY w, i ORDER BY w, i) wanted
  WHERE s_w_id = w AND s_i_id = i
  RETURNING w, i, s_quantity, strpos(s_data, 'ORIGINAL') > 0 AS original,
    CASE :d {{each 9 "WHEN # THEN s_dist_0#" " "}} ELSE s_dist_10 END AS dist_info
),
priced AS MATERIALIZED (
  SELECT n, i_id, w, q, q * i_price AS amount, dist_info, i_name, i_price, s_quantity,
    CASE WHEN original AND strpos(i_data, 'ORIGINAL') > 0 THEN 'B' ELSE 'G' END AS brand
  FROM line LEFT JOIN taken USING (w, i) LEFT JOIN item ON i_id = i
),
summed AS MATERIALIZED (
  SELECT count(*) AS lines, bool_and(w = :w) AS all_local, sum(amount) AS total,
    string_agg(concat_ws('|', i_name, i_price, s_quantity, amount, brand), ',') AS shown
  FROM priced
),
buyer AS MATERIALIZED (
  SELECT c_last, c_credit, c_discount, w_tax FROM customer, warehouse WHERE w_id = :w AND c_w_id = :w AND c_d_id = :d AND c_id = :c
),
-- The subquery runs all the above to its end before the district is touched. The district is then
-- locked after the stock, and its lock does not wait for their page reads. Nor does a waiting order
-- keep a page of district or warehouse pinned, which would stop it from being pruned.
numbered AS (
  UPDATE district SET d_next_o_id = d_next_o_id + 1
  WHERE d_w_id = :w AND d_id = :d AND (SELECT count(*) FROM summed, buyer) > 0
  RETURNING d_next_o_id - 1 AS o, d_tax
),
-- An unused item has no i_id, which fails the statement and so the transaction (clause 2.4.2.3).
listed AS (
  INSERT INTO order_line (ol_o_id, ol_d_id, ol_w_id, ol_number, ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_dist_info)
  SELECT o, :d, :w, n, i_id, w, q, amount, dist_info FROM numbered, priced
),
queued AS (
  INSERT INTO new_order (no_o_id, no_d_id, no_w_id) SELECT o, :d, :w FROM numbered
),
entered AS (
  INSERT INTO orders (o_id, o_d_id, o_w_id, o_c_id, o_entry_d, o_ol_cnt, o_all_local)
  SELECT o, :d, :w, :c, LOCALTIMESTAMP, lines, CAST(all_local AS INT) FROM numbered, summed
)
SELECT concat_ws('|', c_last, c_credit, c_discount, w_tax, d_tax, o, total * (1 - c_discount) * (1 + w_tax + d_tax), shown)
FROM numbered, summed, buyer;
