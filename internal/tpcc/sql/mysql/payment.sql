-- Clause 2.5.2.2. The warehouse's row is the most contended in the database, so it is locked last.
START TRANSACTION;
{{template "find customer" .}}

UPDATE customer SET c_balance = c_balance - :cents * 0.01, c_ytd_payment = c_ytd_payment + :cents * 0.01,
  c_payment_cnt = c_payment_cnt + 1,
  c_data = IF(c_credit = 'BC', LEFT(CONCAT_WS(' ', c_id, :cd, :cw, :d, :w, :cents * 0.01, c_data), 500), c_data)
WHERE c_w_id = :cw AND c_d_id = :cd AND c_id = @customer;

SELECT CONCAT_WS('|', w_street_1, w_street_2, w_city, w_state, w_zip, d_street_1, d_street_2, d_city, d_state, d_zip,
  c_id, c_first, c_middle, c_last, c_street_1, c_street_2, c_city, c_state, c_zip, c_phone, c_since,
  c_credit, c_credit_lim, c_discount, c_balance, IF(c_credit = 'BC', LEFT(c_data, 200), ''))
INTO @screen
FROM warehouse, district, customer
WHERE w_id = :w AND d_w_id = :w AND d_id = :d AND c_w_id = :cw AND c_d_id = :cd AND c_id = @customer;

UPDATE district SET d_ytd = d_ytd + :cents * 0.01 WHERE d_w_id = :w AND d_id = :d;
UPDATE warehouse SET w_ytd = w_ytd + :cents * 0.01 WHERE w_id = :w;

INSERT INTO history (h_c_id, h_c_d_id, h_c_w_id, h_d_id, h_w_id, h_date, h_amount, h_data)
SELECT @customer, :cd, :cw, :d, :w, NOW(), :cents * 0.01, CONCAT(w_name, SPACE(4), d_name)
FROM warehouse, district WHERE w_id = :w AND d_w_id = :w AND d_id = :d;

COMMIT;
SELECT @screen;
