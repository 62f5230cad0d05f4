package mysql_test

import (
	"cmp"
	"flag"
	"fmt"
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

var chunkedServer = flag.String("chunked-server", "", "a server to try in MySQL's place, such as a MariaDB before 10.8")

// Such a server rounds its pool up to whole chunks, and resizes it in the background.
func TestAServerWithChunksKeepsItsPool(t *testing.T) {
	bed, request := systemtest.Prepare(t, hosttest.Machine(t),
		fmt.Sprintf("testbed: {server: %q}\nworkload: {kind: sql, scripts: unread.sql}\nspace: {buffer_pool: [192MiB]}", cmp.Or(*chunkedServer, hosttest.MySQL(t))))
	for _, mib := range []float64{192, 1216} {
		request.Database.Settings.Pool = quantity.FromMiB(mib)
		system, err := bed.Start(t.Context(), request)
		hosttest.Must(t, err)
		server, smaller := system.Server(), engine.Settings{Pool: quantity.FromMiB(mib / 2)}
		if folder := server.Variables()["secure_file_priv"]; *chunkedServer == "" && folder != "NULL" {
			t.Errorf("the server needs the folder %q, which a package may not have made", folder)
		}
		err = cmp.Or(server.Verify(engine.Settings{Pool: quantity.FromMiB(mib)}), server.Adopt(t.Context(), smaller), server.Verify(smaller))
		hosttest.Must(t, cmp.Or(system.Close(t.Context(), nil), err))
	}
}
