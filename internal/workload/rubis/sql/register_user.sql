\set nickname nickname(:serial)
\set region random(1, :regions)
SELECT id FROM users WHERE nickname = :nickname;
INSERT INTO users VALUES (:serial, 'First', 'Last', :nickname, :nickname, 'new@auction.example', 0, 0, {{template "today"}}, :region);
