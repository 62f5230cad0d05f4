-- Clause 2.7. A cart that is empty gets a book first, as it would have on the way here.
{{template "customer"}}
BEGIN;
{{template "count lines"}}
\if :cart_lines = 0
{{template "add line"}}
\endif
SELECT c_discount, c_addr_id, addr_co_id FROM customer JOIN address ON addr_id = c_addr_id WHERE c_id = :customer \gset
SELECT SUM(scl_qty * i_cost) AS goods, SUM(scl_qty) AS books
  FROM shopping_cart_line JOIN item ON i_id = scl_i_id WHERE scl_cart = :client_id \gset
\set subtotal :goods * (1 - :c_discount)
\set tax 0.0825 * :subtotal
\set total :subtotal + :tax + 3 + :books
\set ship_to :c_addr_id
\if random(1, 20) = 1
\set ship_to :serial
INSERT INTO address VALUES (:serial, 'Another street', 'Second floor', 'Springfield', 'State', '12345', :addr_co_id);
\endif
INSERT INTO orders VALUES (:serial, :customer, CURRENT_TIMESTAMP, :subtotal, :tax, :total, 'AIR',
  CURRENT_TIMESTAMP + INTERVAL '4' DAY, :c_addr_id, :ship_to, 'PENDING');
{{range $before := 5}}
\if :cart_lines > {{$before}}
\set line {{$before}} + 1
SELECT scl_i_id, scl_qty FROM shopping_cart_line WHERE scl_cart = :client_id AND scl_id = :line \gset
INSERT INTO order_line VALUES (:serial, :line, :scl_i_id, :scl_qty, :c_discount, REPEAT('x', 60));
UPDATE item SET i_stock = i_stock - :scl_qty + CASE WHEN i_stock - :scl_qty < 10 THEN 21 ELSE 0 END WHERE i_id = :scl_i_id;
\endif
{{end}}
INSERT INTO cc_xacts VALUES (:serial, 'VISA', '0000000000000000', 'Card holder', CURRENT_DATE + INTERVAL '1' YEAR,
  'ABCDEFGHIJKLMNO', :total, CURRENT_TIMESTAMP, :addr_co_id);
DELETE FROM shopping_cart_line WHERE scl_cart = :client_id;
COMMIT;
