-- Clause 2.10.
{{template "promotion"}}
