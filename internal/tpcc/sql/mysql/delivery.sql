-- Clause 2.7.4.2, for all ten districts in one transaction. A district with nothing to deliver
-- keeps a NULL, which matches no row.
START TRANSACTION;
SET {{each 10 "@oldest# = NULL" ", "}};

-- The locking read keeps two deliveries from choosing the same order.
{{range $d := upTo 10}}
SELECT no_o_id INTO @oldest{{$d}} FROM new_order WHERE no_w_id = :w AND no_d_id = {{$d}} ORDER BY no_o_id LIMIT 1 FOR UPDATE;
{{end}}
DELETE FROM new_order WHERE no_w_id = :w AND ({{each 10 "no_d_id = # AND no_o_id = @oldest#" " OR "}});

-- A subquery of two rows is an error, so this fails unless every chosen order was deleted.
SET @deleted = ROW_COUNT();
SET @deleted = (SELECT 1 UNION ALL SELECT 2 FROM DUAL WHERE @deleted <> {{each 10 "(@oldest# IS NOT NULL)" " + "}});

UPDATE orders SET o_carrier_id = :carrier WHERE o_w_id = :w AND ({{each 10 "o_d_id = # AND o_id = @oldest#" " OR "}});
UPDATE order_line SET ol_delivery_d = NOW() WHERE ol_w_id = :w AND ({{each 10 "ol_d_id = # AND ol_o_id = @oldest#" " OR "}});

{{range $d := upTo 10}}
UPDATE customer SET c_delivery_cnt = c_delivery_cnt + 1,
  c_balance = c_balance + (SELECT SUM(ol_amount) FROM order_line WHERE ol_w_id = :w AND ol_d_id = {{$d}} AND ol_o_id = @oldest{{$d}})
WHERE c_w_id = :w AND c_d_id = {{$d}}
  AND c_id = (SELECT o_c_id FROM orders WHERE o_w_id = :w AND o_d_id = {{$d}} AND o_id = @oldest{{$d}});
{{end}}

COMMIT;
