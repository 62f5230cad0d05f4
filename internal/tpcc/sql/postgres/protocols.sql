-- Every statement of a transaction takes all the parameters as one array, $1, and returns a line
-- of the terminal's output. The same statements can then be a function's body or be prepared, and one
-- plan serves orders of any length. The server runs all that comes in one message as one transaction.

-- PostgreSQL has no hints, so these settings fix the plans: each is made once, and follows indexes
-- in nested loops. The order in which rows are locked relies on that. Left to itself, the planner
-- scans the small tables, which dead rows soon make long, and plans a statement again for every call
-- when it expects that to pay. A statement is far too short to gain from compiling.
{{define "session"}}
SET plan_cache_mode = force_generic_plan;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET enable_memoize = off;
SET enable_hashagg = off;
SET jit = off;
{{end}}

{{define "rollback"}}
-- An error has already ended the message's transaction.
{{end}}

{{define "name"}}harness_{{.Kind}}{{with .Lookup}}_{{.}}{{end}}_{{.Checksum}}{{end}}

{{define "arguments"}}'{:{{join .Parameters ",:"}}}'{{end}}

{{define "create procedure"}}
CREATE FUNCTION {{template "name" .}}(INT[]) RETURNS SETOF TEXT LANGUAGE plpgsql AS $$
BEGIN
  {{range .Statements}}
  RETURN QUERY {{$.Bind . "$1[<number>]"}};
  {{end}}
END $$;
{{end}}

{{define "call procedure"}}
SELECT {{template "name" .}}({{template "arguments" .}});
{{end}}

-- Planning these statements costs more than running them. Any user may prepare one.
{{define "prepare batch"}}
{{range $i, $statement := .Statements}}
PREPARE {{template "name" $}}_{{$i}}(INT[]) AS {{$.Bind $statement "$1[<number>]"}};
{{end}}
{{end}}

{{define "send batch"}}
{{range $i, $_ := .Statements}}
EXECUTE {{template "name" $}}_{{$i}}({{template "arguments" $}});
{{end}}
{{end}}
