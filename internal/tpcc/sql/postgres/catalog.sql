-- Both list what a name without a schema would find, as that is what the other files use and drop.

{{define "table comments"}}
SELECT relname, obj_description(oid, 'pg_class') FROM pg_class WHERE relkind IN ('r', 'p') AND pg_table_is_visible(oid);
{{end}}

{{define "procedures"}}
SELECT proname, 'FUNCTION' FROM pg_proc WHERE proname LIKE 'harness%' AND pg_function_is_visible(oid);
{{end}}
