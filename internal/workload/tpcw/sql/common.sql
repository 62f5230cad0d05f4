{{/* NURand of clause 2.3.2. */}}
{{define "customer"}}\set customer (random(0, :customer_skew) | random(1, :customers)) % :customers + 1{{end}}

{{define "item"}}\set item random(1, :items){{end}}

{{/* Clause 2.2.18: the five books that go with a random one. */}}
{{define "promotion"}}\set promoted random(1, :items)
SELECT i_related1, i_related2, i_related3, i_related4, i_related5 FROM item WHERE i_id = :promoted \gset
SELECT i_id, i_thumbnail FROM item WHERE i_id IN (:i_related1, :i_related2, :i_related3, :i_related4, :i_related5);{{end}}

{{define "count lines"}}SELECT COUNT(*) AS cart_lines FROM shopping_cart_line WHERE scl_cart = :client_id \gset{{end}}

{{define "add line"}}{{template "item"}}
\set cart_lines :cart_lines + 1
INSERT INTO shopping_cart_line VALUES (:client_id, :cart_lines, :item, 1);{{end}}

{{define "show cart"}}SELECT scl_i_id, scl_qty, i_title, i_cost, i_srp, i_backing
  FROM shopping_cart_line JOIN item ON i_id = scl_i_id WHERE scl_cart = :client_id;{{end}}
