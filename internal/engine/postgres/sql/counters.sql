-- It reads no table, not even the catalog's, whose pages a small pool would fetch through the read limit.
SELECT pg_stat_get_db_blocks_fetched({{.Database}}), pg_stat_get_db_blocks_hit({{.Database}}),
	(pg_current_wal_insert_lsn() - '0/0')::int8, (SELECT wal_fpi FROM pg_stat_wal),
{{- if ge .Version 170000}}
	(SELECT num_timed + num_requested FROM pg_stat_checkpointer),
	(SELECT sum(writes)::int8 FROM pg_stat_io WHERE object = 'relation'),
{{- else}}
	(SELECT checkpoints_timed + checkpoints_req FROM pg_stat_bgwriter),
	(SELECT buffers_checkpoint + buffers_clean + buffers_backend FROM pg_stat_bgwriter),
{{- end}}
	(SELECT coalesce(sum(pages * least(1, pg_stat_get_dead_tuples(id) / threshold)), 0)::int8
		FROM unnest('{{.Tables}}'::oid[], '{{.Pages}}'::int8[], '{{.Thresholds}}'::float8[]) AS t (id, pages, threshold))
