package mysql_test

import (
	"testing"

	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/hosttest"
	"harness/internal/hosttest/systemtest"
	"harness/internal/quantity"
)

// A user's own guest ignores the option file, and gets its settings this way.
func TestRunningServerAdoptsSettings(t *testing.T) {
	server, ctx := systemtest.Server(t, hosttest.Program(t, "mariadbd"), 1), t.Context()
	wanted := engine.Settings{Pool: 24 * quantity.MiB, Connections: 100, Variables: engine.Variables{
		"innodb_io_capacity": {Value: dataset.Number(300)}, "innodb_max_dirty_pages_pct": {Value: dataset.Number(50.5)},
		"innodb_adaptive_hash_index": {Value: dataset.Bool(true)}, "init_connect": {Value: dataset.Category("DO '; SHUTDOWN'")},
	}}
	if server.Verify(wanted) == nil {
		t.Fatal("the server started with them")
	}
	hosttest.Must(t, server.Adopt(ctx, wanted))
	if err := server.Verify(wanted); err != nil || server.Variables()["max_connections"] != "120" {
		t.Error(err, server.Variables()["max_connections"])
	}
	if server.Adopt(ctx, engine.Settings{Variables: engine.Variables{"innodb_page_size": {Value: dataset.Number(4096)}}}) == nil {
		t.Error("a read-only variable was set")
	}
}
