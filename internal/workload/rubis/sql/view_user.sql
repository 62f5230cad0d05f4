{{template "user"}}
SELECT * FROM users WHERE id = :user;
{{template "show comments"}}
