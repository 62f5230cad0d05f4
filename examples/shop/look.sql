\set id random_exponential(1, 100000, 3)
SELECT stock, description FROM products WHERE id = :id;
