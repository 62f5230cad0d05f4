-- Clause 2.3. Four in five visitors are customers already.
\if random(1, 5) > 1
{{template "customer"}}
SELECT c_fname, c_lname FROM customer WHERE c_id = :customer;
\endif
{{template "promotion"}}
