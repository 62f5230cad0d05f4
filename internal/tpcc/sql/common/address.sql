-- The five columns of an address, given their table's prefix.
{{define "address" -}}
  {{.}}_street_1 VARCHAR(20) NOT NULL, {{.}}_street_2 VARCHAR(20) NOT NULL, {{.}}_city VARCHAR(20) NOT NULL,
  {{.}}_state CHAR(2) NOT NULL, {{.}}_zip CHAR(9) NOT NULL
{{- end}}
