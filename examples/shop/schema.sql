CREATE TABLE digits (d INTEGER);
INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);

CREATE TABLE products (id INTEGER PRIMARY KEY, shelf INTEGER, stock INTEGER, description VARCHAR(400));
INSERT INTO products
  SELECT n, MOD(n, 5000), 1000, REPEAT('x', 300)
  FROM (SELECT 1 + a.d + 10 * b.d + 100 * c.d + 1000 * e.d + 10000 * f.d AS n
    FROM digits a, digits b, digits c, digits e, digits f) numbers ORDER BY n;
CREATE INDEX products_by_shelf ON products (shelf);

CREATE TABLE sales (id BIGINT PRIMARY KEY, product INTEGER, quantity INTEGER);
