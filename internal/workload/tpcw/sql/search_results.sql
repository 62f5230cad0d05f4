-- Clause 2.11: by author, by title or by subject, each as likely.
\set by random(1, 3)
\if :by = 1
\set term author_pattern((random(0, :item_skew) | random(1, :items / 10)) % (:items / 10) + 1)
SELECT i_id, i_title, a_fname, a_lname FROM author JOIN item ON i_a_id = a_id WHERE a_lname LIKE :term ORDER BY i_title LIMIT 50;
\elif :by = 2
\set term title_pattern((random(0, :item_skew) | random(1, :items / 5)) % (:items / 5) + 1)
SELECT i_id, i_title, a_fname, a_lname FROM item JOIN author ON a_id = i_a_id WHERE i_title LIKE :term ORDER BY i_title LIMIT 50;
\else
\set term subject(random(0, 23))
SELECT i_id, i_title, a_fname, a_lname FROM item JOIN author ON a_id = i_a_id WHERE i_subject = :term ORDER BY i_title LIMIT 50;
\endif
{{template "promotion"}}
