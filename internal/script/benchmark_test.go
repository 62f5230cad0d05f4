package script_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"harness/internal/builtin"
	"harness/internal/experiment"
	"harness/internal/hosttest"
	"harness/internal/record"
	"harness/internal/testbed"
	"harness/internal/workload"
)

func parse(t *testing.T, section string) *experiment.Experiment {
	t.Helper()
	e, err := builtin.Parse("name: test\nspace: {cpu: [100%]}\nworkload: " + section)
	hosttest.Must(t, err)
	return e
}

func fill(t *testing.T, system testbed.System, section string) {
	t.Helper()
	e := parse(t, section)
	database, _ := e.Database(e.Configs[0])
	hosttest.Must(t, database.Data.Fill(t.Context(), system.Server().Database()))
}

// drive sends at least so many transactions of a workload, and so many kinds of them, and counts each kind.
func drive(t *testing.T, system testbed.System, section string, least int64, kinds int) map[string]float64 {
	t.Helper()
	e := parse(t, section)
	driver, err := e.Workload.Connect(t.Context(), system, workload.Trial{Config: e.Configs[0], Seed: 1})
	hosttest.Must(t, err)
	load := driver.(workload.Load)
	seen := func() int {
		return len(slices.DeleteFunc(load.Window().Latencies, func(l record.Latency) bool { return l.Count == 0 }))
	}
	for load.Start(); load.Commits() < least || seen() < kinds; {
		select {
		case <-load.Failed():
			t.Fatal(load.Close(workload.ErrFailed))
		case <-time.After(20 * time.Millisecond):
		}
	}
	hosttest.Must(t, load.Stop(time.Minute))
	counts, window := map[string]float64{}, load.Window()
	for _, latency := range window.Latencies {
		counts[latency.Transaction] = float64(latency.Count)
	}
	if window.Errors > 0 {
		t.Errorf("%d transactions were given up", window.Errors)
	}
	return counts
}

// audit compares the share of some kinds among all with a published one.
func audit(t *testing.T, mix string, counts map[string]float64, share float64, kinds ...string) {
	t.Helper()
	var total, own float64
	for _, count := range counts {
		total += count
	}
	for _, kind := range kinds {
		own += counts[kind]
	}
	if math.Abs(own-share*total) > 4*math.Sqrt(total*share*(1-share)) {
		t.Errorf("%s: %v are %.0f of %.0f, want %.1f%%", mix, kinds, own, total, 100*share)
	}
}

func testTPCW(t *testing.T, system testbed.System) {
	const size = "kind: tpcw, items: 1000, browsers: 1, connections: 2"
	fill(t, system, "{"+size+"}")
	f := fixture{t, system.Server().Database()}
	rows := "SELECT CONCAT_WS(' ', (SELECT COUNT(*) FROM item), (SELECT COUNT(*) FROM author), (SELECT COUNT(*) FROM customer), " +
		"(SELECT COUNT(*) FROM address), (SELECT COUNT(*) FROM orders), (SELECT ROUND(COUNT(*) / 2592.0) FROM order_line))"
	if got := f.ask(rows); got != "1000 250 2880 5760 2592 3" {
		t.Errorf("the tables have %s rows", got)
	}
	purchases := 0.0
	for mix, want := range map[string]struct {
		browse, home, bestSellers, buyConfirm float64
		kinds                                 int
	}{
		"browsing": {0.95, 0.29, 0.11, 0.0069, 10}, "shopping": {0.8, 0.16, 0.05, 0.012, 10}, "ordering": {0.5, 0.0912, 0.0046, 0.1018, 14},
	} {
		counts := drive(t, system, "{"+size+", mix: "+mix+"}", 1000, want.kinds)
		audit(t, mix, counts, want.browse, "home", "new_products", "best_sellers", "product_detail", "search_request", "search_results")
		audit(t, mix, counts, want.home, "home")
		audit(t, mix, counts, want.bestSellers, "best_sellers")
		audit(t, mix, counts, want.buyConfirm, "buy_confirm")
		purchases += counts["buy_confirm"]
	}
	// Each purchase is one order, which is paid for and has a line.
	bought := f.ask("SELECT COUNT(*) FROM orders JOIN cc_xacts ON cx_o_id = o_id JOIN order_line ON ol_o_id = o_id AND ol_id = 1 WHERE o_id > 2592 AND cx_xact_amt = o_total")
	if bought != fmt.Sprint(purchases) {
		t.Errorf("%v purchases left %s orders", purchases, bought)
	}
}

func testRUBiS(t *testing.T, system testbed.System) {
	const size = "kind: rubis, users: 3000, connections: 2"
	fill(t, system, "{"+size+"}")
	writing := []string{"register_user", "register_item", "store_bid", "store_buy_now", "store_comment"}
	browsing := drive(t, system, "{"+size+", mix: browsing}", 1000, 8)
	audit(t, "browsing", browsing, 0, writing...)
	audit(t, "browsing", browsing, 0.48, "search_category", "search_region")
	bidding := drive(t, system, "{"+size+", mix: bidding}", 1000, 18)
	audit(t, "bidding", bidding, 0.104, writing...)
	audit(t, "bidding", bidding, 0.176, "view_item")
	f := fixture{t, system.Server().Database()}
	if wrong := f.ask(`SELECT COUNT(*) FROM items WHERE nb_of_bids <> (SELECT COUNT(*) FROM bids WHERE item_id = items.id)
			OR max_bid <> (SELECT MAX(bid) FROM bids WHERE item_id = items.id)`); wrong != "0" {
		t.Errorf("%s items disagree with their bids", wrong)
	}
}
