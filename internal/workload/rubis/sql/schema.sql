{{define "item columns"}}(
  id BIGINT PRIMARY KEY, name VARCHAR(100), description TEXT, initial_price NUMERIC(12, 2), quantity INTEGER,
  reserve_price NUMERIC(12, 2), buy_now NUMERIC(12, 2), nb_of_bids INTEGER, max_bid NUMERIC(12, 2),
  start_date TIMESTAMP NULL, end_date TIMESTAMP NULL, seller BIGINT, category INTEGER){{end}}
{{range .}}DROP TABLE IF EXISTS {{.Name}};
{{end}}
CREATE TABLE categories (id INTEGER PRIMARY KEY, name VARCHAR(50));
CREATE TABLE regions (id INTEGER PRIMARY KEY, name VARCHAR(25));
CREATE TABLE users (
  id BIGINT PRIMARY KEY, firstname VARCHAR(20), lastname VARCHAR(20), nickname VARCHAR(20), password VARCHAR(20),
  email VARCHAR(50), rating INTEGER, balance NUMERIC(12, 2), creation_date TIMESTAMP NULL, region INTEGER);
CREATE TABLE items {{template "item columns"}};
CREATE TABLE old_items {{template "item columns"}};
CREATE TABLE bids (
  id BIGINT PRIMARY KEY, user_id BIGINT, item_id BIGINT, qty INTEGER, bid NUMERIC(12, 2), max_bid NUMERIC(12, 2), made TIMESTAMP NULL);
CREATE TABLE comments (
  id BIGINT PRIMARY KEY, from_user_id BIGINT, to_user_id BIGINT, item_id BIGINT, rating INTEGER, made TIMESTAMP NULL, comment TEXT);
CREATE TABLE buy_now (id BIGINT PRIMARY KEY, buyer_id BIGINT, item_id BIGINT, qty INTEGER, made TIMESTAMP NULL);
