-- Clause 2.4. One visit in four is a new shopper's. The others add a book, or change a quantity.
BEGIN;
\if random(1, 4) = 1
DELETE FROM shopping_cart_line WHERE scl_cart = :client_id;
\endif
{{template "count lines"}}
\if :cart_lines = 0 OR :cart_lines < 5 AND random(0, 1)
{{template "add line"}}
\else
\set line random(1, :cart_lines)
\set quantity random(1, 10)
UPDATE shopping_cart_line SET scl_qty = :quantity WHERE scl_cart = :client_id AND scl_id = :line;
\endif
COMMIT;
{{template "show cart"}}
{{template "promotion"}}
