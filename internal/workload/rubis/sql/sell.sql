{{template "log in"}}
SELECT id, name FROM categories;
