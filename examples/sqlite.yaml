# A database library's settings. Needs Debian's sqlite3.
name: sqlite
workload:
  kind: command
  run: [sqlite3, -bail, test.db, "PRAGMA page_size = {{page_size}}", "PRAGMA synchronous = {{synchronous}}",
        "PRAGMA journal_mode = {{journal}}", .read load.sql]
hooks:
  before_campaign:
    - [sh, -c, 'echo "CREATE TABLE t (k BLOB PRIMARY KEY, v BLOB);" > load.sql']
    - [sh, -c, 'yes "INSERT INTO t SELECT randomblob(8), randomblob(200) FROM generate_series(1, 100);" | head -n 100 >> load.sql']
space:
  cpu: [25%, 100%]
  page_size: [1024, 4096, 16384]
  synchronous: [normal, full]
  journal: [delete, wal]
