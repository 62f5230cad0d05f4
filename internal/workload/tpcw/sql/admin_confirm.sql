-- Clause 2.16. The related books become those that this one's buyers bought most, in the latest 10,000 orders.
{{template "item"}}
\set cost random(100, 999999) / 100.0
SELECT MIN(o_id) AS earliest FROM (SELECT o_id FROM orders ORDER BY o_id DESC LIMIT 10000) latest \gset
SELECT {{range $before := 5}}{{if $before}},{{end}}
    MAX(CASE WHEN place = {{$before}} + 1 THEN book END) AS related{{$before}}{{end}}
  FROM (SELECT other.ol_i_id AS book, ROW_NUMBER() OVER (ORDER BY SUM(other.ol_qty) DESC) AS place
    FROM order_line own JOIN orders bought ON bought.o_id = own.ol_o_id
    JOIN orders too ON too.o_c_id = bought.o_c_id JOIN order_line other ON other.ol_o_id = too.o_id
    WHERE own.ol_i_id = :item AND own.ol_o_id >= :earliest AND too.o_id >= :earliest AND other.ol_i_id <> :item
    GROUP BY other.ol_i_id) ranked \gset
UPDATE item SET i_cost = :cost, i_pub_date = CURRENT_DATE,
    i_related1 = COALESCE(:related0, i_related1), i_related2 = COALESCE(:related1, i_related2), i_related3 = COALESCE(:related2, i_related3),
    i_related4 = COALESCE(:related3, i_related4), i_related5 = COALESCE(:related4, i_related5)
  WHERE i_id = :item;
