-- Clause 1.3. The two year-to-date totals are wider than the clause's twelve digits, which a few
-- hours without think times would overflow.

{{range .Tables}}
DROP TABLE IF EXISTS {{.}};
{{end}}

{{$options := printf "ENGINE InnoDB CHARACTER SET latin1 COLLATE latin1_bin COMMENT '%s'" .Unfinished}}

CREATE TABLE order_line (
  ol_o_id INT NOT NULL, ol_d_id TINYINT NOT NULL, ol_w_id SMALLINT NOT NULL, ol_number TINYINT NOT NULL,
  ol_i_id INT NOT NULL, ol_supply_w_id SMALLINT NOT NULL, ol_delivery_d DATETIME,
  ol_quantity TINYINT NOT NULL, ol_amount DECIMAL(6,2) NOT NULL, ol_dist_info CHAR(24) NOT NULL,
  PRIMARY KEY (ol_w_id, ol_d_id, ol_o_id, ol_number)
) {{$options}};

CREATE TABLE stock (
  s_i_id INT NOT NULL, s_w_id SMALLINT NOT NULL, s_quantity SMALLINT NOT NULL,
  {{each 9 "s_dist_0# CHAR(24) NOT NULL" ", "}}, s_dist_10 CHAR(24) NOT NULL,
  s_ytd INT NOT NULL, s_order_cnt INT NOT NULL, s_remote_cnt INT NOT NULL, s_data VARCHAR(50) NOT NULL,
  PRIMARY KEY (s_w_id, s_i_id)
) {{$options}};

CREATE TABLE customer (
  c_id INT NOT NULL, c_d_id TINYINT NOT NULL, c_w_id SMALLINT NOT NULL,
  c_first VARCHAR(16) NOT NULL, c_middle CHAR(2) NOT NULL, c_last VARCHAR(16) NOT NULL,
  {{template "address" "c"}}, c_phone CHAR(16) NOT NULL, c_since DATETIME NOT NULL,
  c_credit CHAR(2) NOT NULL, c_credit_lim DECIMAL(12,2) NOT NULL, c_discount DECIMAL(4,4) NOT NULL,
  c_balance DECIMAL(12,2) NOT NULL, c_ytd_payment DECIMAL(12,2) NOT NULL,
  c_payment_cnt INT NOT NULL, c_delivery_cnt INT NOT NULL, c_data VARCHAR(500) NOT NULL,
  PRIMARY KEY (c_w_id, c_d_id, c_id), KEY by_name (c_w_id, c_d_id, c_last, c_first)
) {{$options}};

CREATE TABLE item (
  i_id INT NOT NULL, i_im_id INT NOT NULL, i_name VARCHAR(24) NOT NULL,
  i_price DECIMAL(5,2) NOT NULL, i_data VARCHAR(50) NOT NULL,
  PRIMARY KEY (i_id)
) {{$options}};

CREATE TABLE orders (
  o_id INT NOT NULL, o_d_id TINYINT NOT NULL, o_w_id SMALLINT NOT NULL, o_c_id INT NOT NULL,
  o_entry_d DATETIME NOT NULL, o_carrier_id TINYINT, o_ol_cnt TINYINT NOT NULL, o_all_local TINYINT NOT NULL,
  PRIMARY KEY (o_w_id, o_d_id, o_id), KEY by_customer (o_w_id, o_d_id, o_c_id, o_id)
) {{$options}};

CREATE TABLE history (
  h_c_id INT NOT NULL, h_c_d_id TINYINT NOT NULL, h_c_w_id SMALLINT NOT NULL,
  h_d_id TINYINT NOT NULL, h_w_id SMALLINT NOT NULL, h_date DATETIME NOT NULL,
  h_amount DECIMAL(6,2) NOT NULL, h_data VARCHAR(24) NOT NULL
  {{if .Keyed}}, h_id BIGINT NOT NULL AUTO_INCREMENT INVISIBLE, PRIMARY KEY (h_id){{end}}
) {{$options}};

CREATE TABLE new_order (
  no_o_id INT NOT NULL, no_d_id TINYINT NOT NULL, no_w_id SMALLINT NOT NULL,
  PRIMARY KEY (no_w_id, no_d_id, no_o_id)
) {{$options}};

CREATE TABLE district (
  d_id TINYINT NOT NULL, d_w_id SMALLINT NOT NULL, d_name VARCHAR(10) NOT NULL,
  {{template "address" "d"}}, d_tax DECIMAL(4,4) NOT NULL, d_ytd DECIMAL(18,2) NOT NULL, d_next_o_id INT NOT NULL,
  PRIMARY KEY (d_w_id, d_id)
) {{$options}};

CREATE TABLE warehouse (
  w_id SMALLINT NOT NULL, w_name VARCHAR(10) NOT NULL,
  {{template "address" "w"}}, w_tax DECIMAL(4,4) NOT NULL, w_ytd DECIMAL(18,2) NOT NULL,
  PRIMARY KEY (w_id)
) {{$options}};
