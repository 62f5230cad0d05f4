-- Clause 2.15.
{{template "item"}}
SELECT i_title, i_srp, i_cost, i_image, i_thumbnail, a_fname, a_lname FROM item JOIN author ON a_id = i_a_id WHERE i_id = :item;
