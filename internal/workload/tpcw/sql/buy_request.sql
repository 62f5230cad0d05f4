-- Clause 2.6. One buyer in five registers.
BEGIN;
\if random(1, 5) > 1
{{template "customer"}}
\set name user_name(:customer)
SELECT c_id, c_passwd, c_fname, c_lname, c_phone, c_email, c_discount, addr_street1, addr_street2, addr_city, addr_zip, co_name
  FROM customer JOIN address ON addr_id = c_addr_id JOIN country ON co_id = addr_co_id WHERE c_uname = :name;
UPDATE customer SET c_login = CURRENT_TIMESTAMP, c_expiration = CURRENT_TIMESTAMP + INTERVAL '2' HOUR WHERE c_id = :customer;
\else
\set name user_name(:serial)
\set country random(1, 92)
INSERT INTO address VALUES (:serial, :name, :name, 'Springfield', 'State', '12345', :country);
INSERT INTO customer VALUES (:serial, :name, :name, 'First', 'Last', :serial, '0123456789', 'new@shop.example', CURRENT_DATE, CURRENT_DATE,
  CURRENT_TIMESTAMP, CURRENT_TIMESTAMP + INTERVAL '2' HOUR, 0.1, 0, 0, '1980-01-01', REPEAT('x', 300));
\endif
COMMIT;
{{template "show cart"}}
