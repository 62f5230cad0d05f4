{{template "user"}}
{{template "item"}}
\set author random(1, :users)
\set rating random(-5, 5)
\set length random(1, 2048)
BEGIN;
UPDATE users SET rating = rating + :rating WHERE id = :user;
INSERT INTO comments VALUES (:serial, :author, :user, :item, :rating, {{template "today"}}, REPEAT('x', :length));
COMMIT;
