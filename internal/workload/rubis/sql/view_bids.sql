{{template "item"}}
SELECT name FROM items WHERE id = :item;
SELECT bid, made, user_id, nickname FROM bids JOIN users ON users.id = user_id WHERE item_id = :item ORDER BY made DESC;
