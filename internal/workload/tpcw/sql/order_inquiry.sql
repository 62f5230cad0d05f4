-- Clause 2.8. The form comes with a returning customer's name in it.
{{template "customer"}}
SELECT c_uname FROM customer WHERE c_id = :customer;
