-- Clause 2.4.2.2. Stock comes first, so that its page reads do not wait under the district's lock.
-- One statement takes its rows in key order, so that two orders cannot deadlock.
START TRANSACTION;

-- An item may be on several lines, so each stock row sums over the lines. Adding 91 whenever the
-- quantity would fall below 10 is arithmetic modulo 91.
{{$isLine := "(s_i_id = :i# AND s_w_id = :w#)"}}
{{$quantity := each .Lines (print $isLine " * :q#") " + "}}
{{$count := each .Lines $isLine " + "}}
UPDATE stock SET s_quantity = (s_quantity + 172 - ({{$quantity}})) MOD 91 + 10, s_ytd = s_ytd + {{$quantity}},
  s_order_cnt = s_order_cnt + {{$count}}, s_remote_cnt = s_remote_cnt + IF(s_w_id = :w, 0, {{$count}})
WHERE {{each .Lines $isLine " OR "}};

UPDATE district SET d_next_o_id = LAST_INSERT_ID(d_next_o_id) + 1 WHERE d_w_id = :w AND d_id = :d;

INSERT INTO orders (o_id, o_d_id, o_w_id, o_c_id, o_entry_d, o_ol_cnt, o_all_local)
VALUES (LAST_INSERT_ID(), :d, :w, :c, NOW(), {{.Lines}}, {{each .Lines ":w# = :w" " AND "}});

INSERT INTO new_order (no_o_id, no_d_id, no_w_id) VALUES (LAST_INSERT_ID(), :d, :w);

-- An unused item has no i_id, which fails the statement and so the transaction (clause 2.4.2.3).
INSERT INTO order_line (ol_o_id, ol_d_id, ol_w_id, ol_number, ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_dist_info)
SELECT LAST_INSERT_ID(), :d, :w, n, i_id, w, q, q * i_price, ELT(:d, {{each 9 "s_dist_0#" ", "}}, s_dist_10)
FROM (SELECT 1 n, :i1 i, :w1 w, :q1 q
  {{- range $n := slice (upTo .Lines) 1}} UNION ALL SELECT {{$n}}, :i{{$n}}, :w{{$n}}, :q{{$n}}{{end}}) l
LEFT JOIN item ON i_id = i LEFT JOIN stock ON s_w_id = w AND s_i_id = i;

SELECT STRAIGHT_JOIN CONCAT_WS('|', c_last, c_credit, c_discount, w_tax, d_tax, LAST_INSERT_ID(),
  SUM(ol_amount) * (1 - c_discount) * (1 + w_tax + d_tax),
  GROUP_CONCAT(CONCAT_WS('|', i_name, i_price, s_quantity, ol_amount,
    IF(INSTR(i_data, 'ORIGINAL') AND INSTR(s_data, 'ORIGINAL'), 'B', 'G'))))
INTO @screen
FROM warehouse, district, customer, order_line, item, stock
WHERE w_id = :w AND d_w_id = :w AND d_id = :d AND c_w_id = :w AND c_d_id = :d AND c_id = :c
  AND ol_w_id = :w AND ol_d_id = :d AND ol_o_id = LAST_INSERT_ID()
  AND i_id = ol_i_id AND s_w_id = ol_supply_w_id AND s_i_id = ol_i_id;

COMMIT;
SELECT @screen;
