-- Clause 2.9: a customer's latest order, if there is one.
{{template "customer"}}
\set name user_name(:customer)
SELECT MAX(c_passwd) AS c_passwd, MAX(o_id) AS latest FROM customer LEFT JOIN orders ON o_c_id = c_id WHERE c_uname = :name \gset
\if :latest IS NOT NULL
SELECT orders.*, c_fname, c_lname, c_phone, c_email, cx_type, cx_auth_id,
    bill.addr_street1, bill.addr_city, bill_country.co_name, ship.addr_street1, ship.addr_city, ship_country.co_name
  FROM orders JOIN customer ON c_id = o_c_id JOIN cc_xacts ON cx_o_id = o_id
  JOIN address bill ON bill.addr_id = o_bill_addr_id JOIN country bill_country ON bill_country.co_id = bill.addr_co_id
  JOIN address ship ON ship.addr_id = o_ship_addr_id JOIN country ship_country ON ship_country.co_id = ship.addr_co_id
  WHERE o_id = :latest;
SELECT ol_i_id, i_title, i_publisher, i_cost, ol_qty, ol_discount, ol_comments FROM order_line JOIN item ON i_id = ol_i_id WHERE ol_o_id = :latest;
\endif
