\set id random(1, 100000)
\set quantity random(1, 5)
BEGIN;
SELECT stock FROM products WHERE id = :id FOR UPDATE \gset
\if :stock >= :quantity
UPDATE products SET stock = stock - :quantity WHERE id = :id;
INSERT INTO sales VALUES (:serial, :id, :quantity);
\endif
COMMIT;
