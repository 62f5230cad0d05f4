-- Sets @customer from :c, in district :cd of warehouse :cw. By name, :c is the number that spells
-- the last name, and the customer is the middle one by first name (clause 2.5.2.2).
{{define "find customer"}}
{{if eq .Lookup "by_name"}}
SELECT CAST(SUBSTRING_INDEX(SUBSTRING_INDEX(GROUP_CONCAT(c_id ORDER BY c_first), ',', (COUNT(*) + 1) DIV 2), ',', -1) AS SIGNED)
INTO @customer FROM customer WHERE c_w_id = :cw AND c_d_id = :cd AND c_last = CONVERT(CONCAT(
  ELT(:c DIV 100 + 1, {{syllables}}), ELT(:c DIV 10 MOD 10 + 1, {{syllables}}), ELT(:c MOD 10 + 1, {{syllables}})) USING ascii);
{{else}}
SET @customer = :c;
{{end}}
{{end}}
