{{template "user"}}
{{template "item"}}
BEGIN;
SELECT max_bid FROM items WHERE id = :item FOR UPDATE \gset
\set bid :max_bid + random(1, 10)
UPDATE items SET max_bid = :bid, nb_of_bids = nb_of_bids + 1 WHERE id = :item;
INSERT INTO bids VALUES (:serial, :user, :item, 1, :bid, :bid, {{template "today"}});
COMMIT;
