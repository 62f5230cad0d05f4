\set category random(1, :categories)
\set region random(1, :regions)
{{template "page"}}
SELECT items.id, name, initial_price, max_bid, nb_of_bids, end_date FROM items JOIN users ON users.id = seller
  WHERE category = :category AND region = :region AND end_date >= {{template "today"}} ORDER BY end_date LIMIT 20 OFFSET :skipped;
