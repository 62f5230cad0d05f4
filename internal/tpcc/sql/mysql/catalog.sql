{{define "table comments"}}
SELECT table_name, table_comment FROM information_schema.tables WHERE table_schema = DATABASE();
{{end}}

{{define "procedures"}}
SELECT routine_name, routine_type FROM information_schema.routines WHERE routine_schema = DATABASE();
{{end}}
