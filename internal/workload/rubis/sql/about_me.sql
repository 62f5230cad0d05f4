{{template "log in"}}
SELECT * FROM users WHERE id = :user;
SELECT items.id, name, items.max_bid, end_date, MAX(bids.max_bid), nickname
  FROM bids JOIN items ON items.id = item_id JOIN users ON users.id = seller
  WHERE user_id = :user GROUP BY items.id, name, items.max_bid, end_date, nickname;
SELECT old_items.id, name, buy_now.qty, old_items.buy_now, nickname
  FROM buy_now JOIN old_items ON old_items.id = item_id JOIN users ON users.id = seller
  WHERE buyer_id = :user AND made > {{template "today"}} - INTERVAL '30' DAY;
SELECT id, name, initial_price, max_bid, quantity, end_date FROM items WHERE seller = :user;
SELECT id, name, initial_price, max_bid, quantity, end_date FROM old_items
  WHERE seller = :user AND end_date > {{template "today"}} - INTERVAL '30' DAY;
{{template "show comments"}}
