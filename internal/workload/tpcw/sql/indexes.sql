CREATE INDEX customer_by_name ON customer (c_uname);
CREATE INDEX author_by_name ON author (a_lname);
CREATE INDEX item_by_subject ON item (i_subject);
CREATE INDEX item_by_author ON item (i_a_id);
CREATE INDEX orders_by_customer ON orders (o_c_id);
CREATE INDEX order_line_by_item ON order_line (ol_i_id);
