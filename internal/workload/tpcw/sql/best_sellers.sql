-- Clause 2.13.
\set subject subject(random(0, 23))
SELECT i_id, i_title, a_fname, a_lname, SUM(ol_qty) AS sold
  FROM (SELECT o_id FROM orders ORDER BY o_id DESC LIMIT 3333) latest
  JOIN order_line ON ol_o_id = o_id JOIN item ON i_id = ol_i_id JOIN author ON a_id = i_a_id
  WHERE i_subject = :subject GROUP BY i_id, i_title, a_fname, a_lname ORDER BY sold DESC LIMIT 50;
{{template "promotion"}}
