-- Clause 1.4. A key that rows are added under is a BIGINT, for :serial.
{{range .}}DROP TABLE IF EXISTS {{.Name}};
{{end}}
CREATE TABLE country (
  co_id INTEGER PRIMARY KEY, co_name VARCHAR(50), co_exchange NUMERIC(12, 6), co_currency VARCHAR(18));
CREATE TABLE address (
  addr_id BIGINT PRIMARY KEY, addr_street1 VARCHAR(40), addr_street2 VARCHAR(40), addr_city VARCHAR(30),
  addr_state VARCHAR(20), addr_zip VARCHAR(10), addr_co_id INTEGER);
CREATE TABLE customer (
  c_id BIGINT PRIMARY KEY, c_uname VARCHAR(40), c_passwd VARCHAR(40), c_fname VARCHAR(15), c_lname VARCHAR(15),
  c_addr_id BIGINT, c_phone VARCHAR(16), c_email VARCHAR(50), c_since DATE, c_last_visit DATE,
  c_login TIMESTAMP NULL, c_expiration TIMESTAMP NULL, c_discount NUMERIC(3, 2), c_balance NUMERIC(15, 2),
  c_ytd_pmt NUMERIC(15, 2), c_birthdate DATE, c_data VARCHAR(500));
CREATE TABLE author (
  a_id INTEGER PRIMARY KEY, a_fname VARCHAR(20), a_lname VARCHAR(20), a_mname VARCHAR(20), a_dob DATE, a_bio VARCHAR(500));
CREATE TABLE item (
  i_id INTEGER PRIMARY KEY, i_title VARCHAR(60), i_a_id INTEGER, i_pub_date DATE, i_publisher VARCHAR(60),
  i_subject VARCHAR(60), i_desc VARCHAR(500),
  i_related1 INTEGER, i_related2 INTEGER, i_related3 INTEGER, i_related4 INTEGER, i_related5 INTEGER,
  i_thumbnail VARCHAR(40), i_image VARCHAR(40), i_srp NUMERIC(15, 2), i_cost NUMERIC(15, 2), i_avail DATE,
  i_stock INTEGER, i_isbn CHAR(13), i_page INTEGER, i_backing VARCHAR(15), i_dimensions VARCHAR(25));
CREATE TABLE orders (
  o_id BIGINT PRIMARY KEY, o_c_id BIGINT, o_date TIMESTAMP NULL, o_sub_total NUMERIC(15, 2), o_tax NUMERIC(15, 2),
  o_total NUMERIC(15, 2), o_ship_type VARCHAR(10), o_ship_date TIMESTAMP NULL, o_bill_addr_id BIGINT,
  o_ship_addr_id BIGINT, o_status VARCHAR(15));
CREATE TABLE order_line (
  ol_o_id BIGINT, ol_id INTEGER, ol_i_id INTEGER, ol_qty INTEGER, ol_discount NUMERIC(3, 2), ol_comments VARCHAR(100),
  PRIMARY KEY (ol_o_id, ol_id));
CREATE TABLE cc_xacts (
  cx_o_id BIGINT PRIMARY KEY, cx_type VARCHAR(10), cx_num CHAR(16), cx_name VARCHAR(31), cx_expiry DATE,
  cx_auth_id CHAR(15), cx_xact_amt NUMERIC(15, 2), cx_xact_date TIMESTAMP NULL, cx_co_id INTEGER);
-- The specification leaves the cart's storage open. Each connection has one, with up to five lines.
CREATE TABLE shopping_cart_line (
  scl_cart INTEGER, scl_id INTEGER, scl_i_id INTEGER, scl_qty INTEGER, PRIMARY KEY (scl_cart, scl_id));
