-- The number of customer :c, in district :cd of warehouse :cw. By name, :c is the number that spells
-- the last name, and the customer is the middle one by first name (clause 2.5.2.2).
{{define "customer number"}}
{{if eq .Lookup "by_name"}}
{{$syllable := printf "(ARRAY[%s])" syllables}}
(SELECT (array_agg(c_id ORDER BY c_first))[(count(*) + 1) / 2] FROM customer
  WHERE c_w_id = :cw AND c_d_id = :cd
    AND c_last = {{$syllable}}[:c / 100 + 1] || {{$syllable}}[:c / 10 % 10 + 1] || {{$syllable}}[:c % 10 + 1])
{{else}}
:c
{{end}}
{{end}}
