-- What counters.sql needs of the catalog: this database, and each table's pages and the dead rows at which it is vacuumed.
SELECT (SELECT oid FROM pg_database WHERE datname = current_database())::text,
	coalesce(array_agg(oid), '{}')::text,
	coalesce(array_agg(relpages), '{}')::text,
	coalesce(array_agg(1 + current_setting('autovacuum_vacuum_threshold')::float8
		+ current_setting('autovacuum_vacuum_scale_factor')::float8 * greatest(reltuples, 0)), '{}')::text
FROM pg_class
WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace AND current_setting('autovacuum')::bool
