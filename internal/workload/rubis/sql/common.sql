{{/* The clock stands still, so that no auction ends in a run. */}}
{{define "today"}}TIMESTAMP '2020-01-01 12:00:00'{{end}}

{{define "user"}}\set user random(1, :users){{end}}

{{define "item"}}\set item :old_items + random(1, :items){{end}}

{{define "log in"}}{{template "user"}}
\set nickname nickname(:user)
SELECT id FROM users WHERE nickname = :nickname AND password = :nickname;{{end}}

{{/* Two in five searches go on to the next page. */}}
{{define "page"}}\set skipped 20 * least(int(ln(random(1, 1000) / 1000.0) / ln(0.4) - 0.5), 4){{end}}

{{define "show item"}}SELECT * FROM items WHERE id = :item \gset
SELECT nickname FROM users WHERE id = :seller;{{end}}

{{define "show bids"}}SELECT MAX(bid), COUNT(*) FROM bids WHERE item_id = :item;{{end}}

{{define "show comments"}}SELECT comments.rating, made, comment, from_user_id, nickname
  FROM comments JOIN users ON users.id = from_user_id WHERE to_user_id = :user;{{end}}
