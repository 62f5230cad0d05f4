\set category random(1, :categories)
{{template "page"}}
SELECT id, name, initial_price, max_bid, nb_of_bids, end_date FROM items
  WHERE category = :category AND end_date >= {{template "today"}} ORDER BY end_date LIMIT 20 OFFSET :skipped;
