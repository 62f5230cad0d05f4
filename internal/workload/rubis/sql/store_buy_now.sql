-- The last of an item stays for sale, so that the site does not empty.
{{template "user"}}
{{template "item"}}
BEGIN;
UPDATE items SET quantity = GREATEST(quantity - 1, 1) WHERE id = :item;
INSERT INTO buy_now VALUES (:serial, :user, :item, 1, {{template "today"}});
COMMIT;
