-- Statistics gathered now give every later run the same query plans.
{{range .Tables}}
ALTER TABLE {{.}} COMMENT '';
ANALYZE TABLE {{.}};
{{end}}
