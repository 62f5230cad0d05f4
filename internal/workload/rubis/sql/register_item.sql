{{template "user"}}
\set category random(1, :categories)
\set price random(100, 50000) / 100.0
\set length random(1, 7168)
INSERT INTO items VALUES (:serial, 'A new item', REPEAT('x', :length), :price, 1, 0, 0, 0, :price,
  {{template "today"}}, {{template "today"}} + INTERVAL '7' DAY, :user, :category);
