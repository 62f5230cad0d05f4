// Package rubis is the auction site of RUBiS (Amza et al., 2002), at the database tier.
package rubis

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

// usersKey sets the database's size, and may be a parameter too.
const usersKey, leastUsers, mostUsers = "users", 1000, 100_000_000

var mixes = []string{"browsing", "bidding"}

// interactions has the pages that reach the database. Each has its share, in percent of all the site's
// pages, of a long walk through each mix's table of transitions.
var interactions = []struct {
	name     string
	percents [2]float64
}{
	{"browse_categories", [2]float64{7.7, 7.6}},
	{"search_category", [2]float64{26.6, 15.7}},
	{"browse_regions", [2]float64{3.2, 3.2}},
	{"browse_region", [2]float64{3.2, 3.1}},
	{"search_region", [2]float64{11, 6.4}},
	{"view_item", [2]float64{21, 12.3}},
	{"view_user", [2]float64{3.6, 2}},
	{"view_bids", [2]float64{2.1, 1.5}},
	{"register_user", [2]float64{0, 1.4}},
	{"buy_now", [2]float64{0, 1}},
	{"store_buy_now", [2]float64{0, 1}},
	{"put_bid", [2]float64{0, 5}},
	{"store_bid", [2]float64{0, 3.6}},
	{"put_comment", [2]float64{0, 0.5}},
	{"store_comment", [2]float64{0, 0.5}},
	{"sell", [2]float64{0, 0.8}},
	{"register_item", [2]float64{0, 0.8}},
	{"about_me", [2]float64{0, 3.5}},
}

// Kind is for the table of kinds.
func Kind() workload.Kind {
	return workload.Kind{Name: "rubis", Mode: workload.Timed, Decode: decode, Parameters: workload.PacingParameters(parameter.Readers{
		usersKey: parameter.Count(leastUsers, mostUsers), workload.MixKey: parameter.OneOf(mixes...),
	})}
}

// Workload is the workload section of an experiment. A parameter takes the place of a field of its name.
type Workload struct {
	workload.Pacing
	record.RUBiS
}

func decode(n section.Node, around workload.Surroundings) workload.Workload {
	w := Workload{RUBiS: around.Defaults.RUBiS}
	around.Assume(n, workload.MixKey, w.Mix)
	around.Assume(n, usersKey, fmt.Sprint(w.Users))
	w.Read(n, around, section.Fields{
		workload.MixKey: around.Unvaried(workload.MixKey, func(n section.Node) { w.Mix = section.OneOf(n, mixes...) }),
		usersKey:        around.Count(usersKey, &w.Users, leastUsers, mostUsers),
	})
	return w
}

func (w Workload) benchmark(config dataset.Config) script.Benchmark {
	p, mix := population{workload.CountAt(config, usersKey, w.Users)}, slices.Index(mixes, workload.MixAt(config, w.Mix))
	b := script.Benchmark{
		Files: files, Tables: p.tables(),
		Variables: map[string]engine.Value{
			"users": engine.Int(int64(p.users)), "old_items": engine.Int(int64(p.oldItems())), "items": engine.Int(int64(p.items())),
			"categories": engine.Int(categories), "regions": engine.Int(regions),
		},
		Functions: map[string]formula.Function{"nickname": {Least: 1, Most: 1, Call: func(_ *rand.Rand, a []engine.Value) (engine.Value, error) {
			return engine.String(nickname(int(a[0].Int))), nil
		}}},
	}
	for _, each := range interactions {
		b.Interactions = append(b.Interactions, script.Source{Name: each.name, Weight: each.percents[mix]})
	}
	return b
}

func (w Workload) Metrics() []dataset.Metric { return workload.MixMetrics(w.benchmark(nil).Names()) }

func (Workload) Files() workload.Files { return workload.Files{} }

func (w Workload) Database(config dataset.Config) (workload.Database, bool) {
	const perUser, pace = 4 * quantity.KiB, 20 * quantity.MiB
	users := workload.CountAt(config, usersKey, w.Users)
	size := quantity.Bytes(users) * perUser
	return workload.Database{Connections: w.At(config).Connections, Data: testbed.Data{
		Name: "rubis", Scale: fmt.Sprint(users, "u"), Version: dataVersion, Size: size, LoadTime: time.Second * time.Duration(1+size/pace),
		Fill: func(ctx context.Context, database engine.Database) error {
			return w.benchmark(config).Fill(ctx, database)
		},
	}}, true
}

func (w Workload) Connect(ctx context.Context, system testbed.System, trial workload.Trial) (workload.Driver, error) {
	return w.benchmark(trial.Config).Connect(ctx, system.Server().Database(), w.At(trial.Config), trial.Seed)
}
