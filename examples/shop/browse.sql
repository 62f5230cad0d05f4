\set shelf random(0, 4999)
SELECT id, stock FROM products WHERE shelf = :shelf ORDER BY stock LIMIT 10;
