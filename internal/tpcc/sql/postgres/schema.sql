-- Clause 1.3. The keys are added after the rows, which is faster.
--
-- The two year-to-date totals are wider than the clause's twelve digits, which a few hours without
-- think times would overflow. Tables whose rows change again and again leave room in each page, so
-- that a row's new version stays in its page and needs no new index entry.

DROP TABLE IF EXISTS {{join .Tables ", "}};

CREATE TABLE order_line (
  ol_o_id INT NOT NULL, ol_d_id SMALLINT NOT NULL, ol_w_id SMALLINT NOT NULL, ol_number SMALLINT NOT NULL,
  ol_i_id INT NOT NULL, ol_supply_w_id SMALLINT NOT NULL, ol_delivery_d TIMESTAMP,
  ol_quantity SMALLINT NOT NULL, ol_amount DECIMAL(6,2) NOT NULL, ol_dist_info CHAR(24) NOT NULL
);

CREATE TABLE stock (
  s_i_id INT NOT NULL, s_w_id SMALLINT NOT NULL, s_quantity SMALLINT NOT NULL,
  {{each 9 "s_dist_0# CHAR(24) NOT NULL" ", "}}, s_dist_10 CHAR(24) NOT NULL,
  s_ytd INT NOT NULL, s_order_cnt INT NOT NULL, s_remote_cnt INT NOT NULL, s_data VARCHAR(50) NOT NULL
) WITH (fillfactor = 90);

-- Names sort by their bytes, whatever the database's locale.
CREATE TABLE customer (
  c_id INT NOT NULL, c_d_id SMALLINT NOT NULL, c_w_id SMALLINT NOT NULL,
  c_first VARCHAR(16) COLLATE "C" NOT NULL, c_middle CHAR(2) NOT NULL, c_last VARCHAR(16) COLLATE "C" NOT NULL,
  {{template "address" "c"}}, c_phone CHAR(16) NOT NULL, c_since TIMESTAMP NOT NULL,
  c_credit CHAR(2) NOT NULL, c_credit_lim DECIMAL(12,2) NOT NULL, c_discount DECIMAL(4,4) NOT NULL,
  c_balance DECIMAL(12,2) NOT NULL, c_ytd_payment DECIMAL(12,2) NOT NULL,
  c_payment_cnt INT NOT NULL, c_delivery_cnt INT NOT NULL, c_data VARCHAR(500) NOT NULL
) WITH (fillfactor = 90);

CREATE TABLE item (
  i_id INT NOT NULL, i_im_id INT NOT NULL, i_name VARCHAR(24) NOT NULL,
  i_price DECIMAL(5,2) NOT NULL, i_data VARCHAR(50) NOT NULL
);

CREATE TABLE orders (
  o_id INT NOT NULL, o_d_id SMALLINT NOT NULL, o_w_id SMALLINT NOT NULL, o_c_id INT NOT NULL,
  o_entry_d TIMESTAMP NOT NULL, o_carrier_id SMALLINT, o_ol_cnt SMALLINT NOT NULL, o_all_local SMALLINT NOT NULL
);

CREATE TABLE history (
  h_c_id INT NOT NULL, h_c_d_id SMALLINT NOT NULL, h_c_w_id SMALLINT NOT NULL,
  h_d_id SMALLINT NOT NULL, h_w_id SMALLINT NOT NULL, h_date TIMESTAMP NOT NULL,
  h_amount DECIMAL(6,2) NOT NULL, h_data VARCHAR(24) NOT NULL
);

CREATE TABLE new_order (no_o_id INT NOT NULL, no_d_id SMALLINT NOT NULL, no_w_id SMALLINT NOT NULL);

CREATE TABLE district (
  d_id SMALLINT NOT NULL, d_w_id SMALLINT NOT NULL, d_name VARCHAR(10) NOT NULL,
  {{template "address" "d"}}, d_tax DECIMAL(4,4) NOT NULL, d_ytd DECIMAL(18,2) NOT NULL, d_next_o_id INT NOT NULL
) WITH (fillfactor = 50);

CREATE TABLE warehouse (
  w_id SMALLINT NOT NULL, w_name VARCHAR(10) NOT NULL,
  {{template "address" "w"}}, w_tax DECIMAL(4,4) NOT NULL, w_ytd DECIMAL(18,2) NOT NULL
) WITH (fillfactor = 50);

{{range .Tables}}
COMMENT ON TABLE {{.}} IS '{{$.Unfinished}}';
{{end}}
