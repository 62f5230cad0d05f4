-- Clause 2.5.2.2. The warehouse's row is the most contended in the database, so it is locked last.
WITH paid AS (
  UPDATE customer SET c_balance = c_balance - :cents * 0.01, c_ytd_payment = c_ytd_payment + :cents * 0.01,
    c_payment_cnt = c_payment_cnt + 1,
    c_data = CASE c_credit WHEN 'BC' THEN left(concat_ws(' ', c_id, :cd, :cw, :d, :w, :cents * 0.01, c_data), 500) ELSE c_data END
  WHERE c_w_id = :cw AND c_d_id = :cd AND c_id = {{template "customer number" .}}
  RETURNING c_id, concat_ws('|', c_id, c_first, c_middle, c_last, c_street_1, c_street_2, c_city, c_state, c_zip, c_phone, c_since,
    c_credit, c_credit_lim, c_discount, c_balance, CASE c_credit WHEN 'BC' THEN left(c_data, 200) END) AS shown
)
INSERT INTO history (h_c_id, h_c_d_id, h_c_w_id, h_d_id, h_w_id, h_date, h_amount, h_data)
SELECT c_id, :cd, :cw, :d, :w, LOCALTIMESTAMP, :cents * 0.01, w_name || repeat(' ', 4) || d_name
FROM paid, warehouse, district WHERE w_id = :w AND d_w_id = :w AND d_id = :d
RETURNING (SELECT shown FROM paid);

UPDATE district SET d_ytd = d_ytd + :cents * 0.01 WHERE d_w_id = :w AND d_id = :d
RETURNING concat_ws('|', d_street_1, d_street_2, d_city, d_state, d_zip);

UPDATE warehouse SET w_ytd = w_ytd + :cents * 0.01 WHERE w_id = :w
RETURNING concat_ws('|', w_street_1, w_street_2, w_city, w_state, w_zip);
