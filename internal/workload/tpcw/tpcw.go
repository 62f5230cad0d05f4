// Package tpcw is a TPC-W-like bookstore, at the database tier. Clause numbers refer to the TPC-W
// specification, version 1.8. Its figures are not audited TPC-W results.
package tpcw

import (
	"context"
	"embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/formula"
	"harness/internal/parameter"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/script"
	"harness/internal/section"
	"harness/internal/testbed"
	"harness/internal/workload"
)

//go:embed sql
var files embed.FS

// dataVersion changes whenever a load would give other bytes.
const dataVersion = 1

// The keys that set the database's size, which may be parameters too.
const (
	itemsKey, leastItems, mostItems = "items", 1000, 10_000_000
	browsersKey, mostBrowsers       = "browsers", 100_000
)

var mixes = []string{"browsing", "shopping", "ordering"}

// interactions has each one's percentage in each of the mixes (clause 5.3.1).
var interactions = []struct {
	name     string
	percents [3]float64
}{
	{"home", [3]float64{29, 16, 9.12}},
	{"new_products", [3]float64{11, 5, 0.46}},
	{"best_sellers", [3]float64{11, 5, 0.46}},
	{"product_detail", [3]float64{21, 17, 12.35}},
	{"search_request", [3]float64{12, 20, 14.53}},
	{"search_results", [3]float64{11, 17, 13.08}},
	{"shopping_cart", [3]float64{2, 11.6, 13.53}},
	{"customer_registration", [3]float64{0.82, 3, 12.86}},
	{"buy_request", [3]float64{0.75, 2.6, 12.73}},
	{"buy_confirm", [3]float64{0.69, 1.2, 10.18}},
	{"order_inquiry", [3]float64{0.3, 0.75, 0.25}},
	{"order_display", [3]float64{0.25, 0.66, 0.22}},
	{"admin_request", [3]float64{0.1, 0.1, 0.12}},
	{"admin_confirm", [3]float64{0.09, 0.09, 0.11}},
}

// Kind is for the table of kinds.
func Kind() workload.Kind {
	return workload.Kind{Name: "tpcw", Mode: workload.Timed, Decode: decode, Parameters: workload.PacingParameters(parameter.Readers{
		itemsKey: parameter.Count(leastItems, mostItems), browsersKey: parameter.Count(1, mostBrowsers), workload.MixKey: parameter.OneOf(mixes...),
	})}
}

// Workload is the workload section of an experiment. A parameter takes the place of a field of its name.
type Workload struct {
	workload.Pacing
	record.TPCW
}

func decode(n section.Node, around workload.Surroundings) workload.Workload {
	w := Workload{TPCW: around.Defaults.TPCW}
	around.Assume(n, workload.MixKey, w.Mix)
	around.Assume(n, itemsKey, fmt.Sprint(w.Items))
	around.Assume(n, browsersKey, fmt.Sprint(w.Browsers))
	w.Read(n, around, section.Fields{
		workload.MixKey: around.Unvaried(workload.MixKey, func(n section.Node) { w.Mix = section.OneOf(n, mixes...) }),
		itemsKey:        around.Count(itemsKey, &w.Items, leastItems, mostItems),
		browsersKey:     around.Count(browsersKey, &w.Browsers, 1, mostBrowsers),
	})
	return w
}

func (w Workload) population(config dataset.Config) population {
	const customersEach = 2880 // Clause 4.3.
	return population{items: workload.CountAt(config, itemsKey, w.Items), customers: customersEach * workload.CountAt(config, browsersKey, w.Browsers)}
}

func (w Workload) benchmark(config dataset.Config) script.Benchmark {
	p, mix := w.population(config), slices.Index(mixes, workload.MixAt(config, w.Mix))
	text := func(spell func(int) string) formula.Function {
		return formula.Function{Least: 1, Most: 1, Call: func(_ *rand.Rand, a []engine.Value) (engine.Value, error) {
			return engine.String(spell(int(a[0].Int))), nil
		}}
	}
	b := script.Benchmark{
		Files: files, Tables: p.tables(),
		Variables: map[string]engine.Value{
			"items": engine.Int(int64(p.items)), "item_skew": skew(p.items, 63, 8, 10_000, 10),
			"customers": engine.Int(int64(p.customers)), "customer_skew": skew(p.customers, 1023, 4, 10_000, 4),
		},
		Functions: map[string]formula.Function{
			"subject":        text(func(n int) string { return subjects[n] }),
			"user_name":      text(func(n int) string { return syllables(n, 0) }),
			"author_pattern": text(func(n int) string { return syllables(n, searchDigits) + "%" }),
			"title_pattern":  text(func(n int) string { return "%" + syllables(n, searchDigits) + "%" }),
		},
	}
	for _, each := range interactions {
		b.Interactions = append(b.Interactions, script.Source{Name: each.name, Weight: each.percents[mix]})
	}
	return b
}

// skew is NURand's A for a count of rows (clause 2.3.2). Both grow in steps: A and its limit are multiplied until the count is under that limit.
func skew(count, a, aFactor, limit, limitFactor int) engine.Value {
	for ; count >= limit; limit *= limitFactor {
		a = (a+1)*aFactor - 1
	}
	return engine.Int(int64(a))
}

func (w Workload) Metrics() []dataset.Metric { return workload.MixMetrics(w.benchmark(nil).Names()) }

func (Workload) Files() workload.Files { return workload.Files{} }

func (w Workload) Database(config dataset.Config) (workload.Database, bool) {
	const perItem, perCustomer, pace = 1200, 1800, 10 * quantity.MiB
	p := w.population(config)
	size := quantity.Bytes(p.items*perItem + p.customers*perCustomer)
	return workload.Database{Connections: w.At(config).Connections, Data: testbed.Data{
		Name: "tpcw", Scale: fmt.Sprintf("%di-%dc", p.items, p.customers), Version: dataVersion,
		Size: size, LoadTime: time.Second * time.Duration(1+size/pace),
		Fill: func(ctx context.Context, database engine.Database) error {
			return w.benchmark(config).Fill(ctx, database)
		},
	}}, true
}

func (w Workload) Connect(ctx context.Context, system testbed.System, trial workload.Trial) (workload.Driver, error) {
	return w.benchmark(trial.Config).Connect(ctx, system.Server().Database(), w.At(trial.Config), trial.Seed)
}
