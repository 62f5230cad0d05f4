-- Clause 2.14.
{{template "item"}}
SELECT item.*, a_fname, a_lname FROM item JOIN author ON a_id = i_a_id WHERE i_id = :item;
