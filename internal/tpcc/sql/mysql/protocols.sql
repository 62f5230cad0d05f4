-- A transaction is straight-line SQL that keeps what it finds in @variables, so the same text serves
-- both protocols. The server sends each result as soon as it has it. A transaction therefore keeps
-- the terminal's output in @screen until the end, which wakes the driver once and not twice.

-- Strict mode makes a missing value an error, on which New-Order's rollback relies.
{{define "session"}}
SET sql_mode = 'STRICT_ALL_TABLES';
{{end}}

{{define "rollback"}}
ROLLBACK;
{{end}}

{{define "name"}}harness_{{.Kind}}{{with .Lines}}_{{.}}{{end}}{{with .Lookup}}_{{.}}{{end}}_{{.Checksum}}{{end}}

-- A procedure keeps the SQL mode under which it was created.
{{define "create procedure"}}
{{template "session"}}
CREATE PROCEDURE {{template "name" .}}(p_{{join .Parameters " INT, p_"}} INT) SQL SECURITY INVOKER
BEGIN {{.Bind (join .Statements ";") "p_<name>"}}; END;
{{end}}

{{define "call procedure"}}
CALL {{template "name" .}}(:{{join .Parameters ",:"}});
{{end}}

{{define "prepare batch"}}
-- The server parses a batch each time.
{{end}}

{{define "send batch"}}
{{join .Statements ";"}};
{{end}}
