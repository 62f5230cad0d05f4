package trial

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"harness/internal/builtin"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/hosttest"
	"harness/internal/record"
)

var (
	agreementServer  = flag.String("server", "mariadbd", "the server that BenchmarkAgreement measures")
	agreementTime    = flag.Duration("quick-time", 23*time.Minute, "how long it goes round the quick configurations")
	agreementCyclic  = flag.Bool("cyclic", true, "whether it then measures 256 MiB at 2 MiB/s")
	agreementMeasure = flag.String("measure", "", "more keys of the measure section, for trying the benchmark itself")
	agreementSeed    = flag.Uint64("seed", 1, "the seed of its order and its trials")
	agreementRuns    = flag.String("runs-file", "", "a file for its runs, as JSON")
)

// quickLevels is by pool, as each pool needs a boot of its own.
func quickLevels() [][]string {
	return [][]string{{
		"buffer_pool: [16MiB], cpu: [10%], io: [48MiB/s]",
		"buffer_pool: [16MiB], cpu: [100%], io: [48MiB/s]",
		"buffer_pool: [16MiB], cpu: [100%], io: [32MiB/s], connections: [4]",
	}, {
		"buffer_pool: [64MiB], cpu: [10%], io: [48MiB/s]",
		"buffer_pool: [64MiB], cpu: [25%], io: [48MiB/s], connections: [16]",
		"buffer_pool: [64MiB], cpu: [100%], io: [48MiB/s]",
		"buffer_pool: [64MiB], cpu: [100%], io: [16MiB/s]",
	}, {
		"buffer_pool: [256MiB], cpu: [10%], io: [48MiB/s]",
		"buffer_pool: [256MiB], cpu: [10%], io: [16MiB/s]",
		"buffer_pool: [256MiB], cpu: [25%], io: [48MiB/s]",
		"buffer_pool: [256MiB], cpu: [40%], io: [48MiB/s], cpuset: [0]",
	}}
}

// A pair is two runs of one configuration, made one after the other.
type pair struct {
	Fresh, Warm record.Run
	Class       pairClass
}

type pairClass string

const (
	// Under start: auto, only these would be warm.
	keptByAuto pairClass = "kept by auto"
	writeBound pairClass = "write-bound"
	cyclic     pairClass = "cyclic"
)

// A comparison has a bench for each way to start, each with a data directory of its own.
type comparison struct {
	*testing.B
	fresh, warm *Bench
	random      *rand.Rand
	pairs       []pair
}

// BenchmarkAgreement compares warm runs with fresh ones. scripts/bench/warm runs it.
func BenchmarkAgreement(b *testing.B) {
	c := &comparison{B: b, random: rand.New(rand.NewPCG(*agreementSeed, 0))}
	c.fresh, c.warm = c.newBench(record.FreshStart), c.newBench(record.WarmStart)
	// The warm server waits, with no client, through two fresh runs.
	c.warm.keeper.timeout = time.Hour
	fmt.Println("configuration\tfresh\twarm\toff %\tfresh s\twarm s\tposition\tage\tclass")
	c.goRound(time.Now().Add(*agreementTime))
	if *agreementCyclic {
		c.measureCyclic()
	}
	summarizePairs(os.Stdout, c.pairs)
}

func (c *comparison) parse(levels string, start record.Start) *experiment.Experiment {
	e, err := builtin.Parse(fmt.Sprintf("name: agreement\ntestbed: {server: %q}\nworkload: {kind: tpcc, warehouses: 2}\nspace: {%s}\nmeasure: {start: %s, %s}",
		*agreementServer, levels, start, *agreementMeasure))
	hosttest.Must(c, err)
	return e
}

func (c *comparison) config(levels string) dataset.Config {
	return c.parse(levels, record.FreshStart).Configs[0]
}

func (c *comparison) newBench(start record.Start) *Bench {
	bench, err := NewBench(c.Context(), hosttest.Machine(c), c.parse("connections: [4, 8, 16]", start), nil)
	hosttest.Must(c, err)
	c.Cleanup(func() { hosttest.Must(c, bench.Close(c.Context())) })
	_, err = bench.Prepare(c.Context(), func(Activity) {})
	hosttest.Must(c, err)
	return bench
}

func (c *comparison) measure(bench *Bench, config dataset.Config, seed uint64) record.Run {
	result, err := bench.Measure(c.Context(), config, seed, func(Activity) {})
	if err != nil {
		c.Error(err)
	}
	return result.Run
}

// goRound takes the pools forwards and then backwards, so that some boots last for two rounds.
func (c *comparison) goRound(deadline time.Time) {
	var last dataset.Config
	for pools := quickLevels(); ; slices.Reverse(pools) {
		for _, pool := range pools {
			for _, i := range c.random.Perm(len(pool)) {
				if time.Now().After(deadline) {
					return
				}
				config := c.config(pool[i])
				c.measurePair(config, dataset.NeedsRestart(last, config))
				last = config
			}
		}
	}
}

// measurePair alternates which run comes first. That cancels a steady drift, and has half of the warm runs follow another at once.
func (c *comparison) measurePair(config dataset.Config, restarts bool) {
	p, freshSeed, warmSeed := pair{Class: keptByAuto}, c.random.Uint64(), c.random.Uint64()
	database, _ := c.warm.experiment.Database(config)
	kept := c.warm.keeper.boot
	first := c.fresh
	if restarts || kept == nil || kept.age(database.Data) >= maxAge {
		// The first run of a boot is a fresh one.
		first = c.warm
	}
	freshFirst := first == c.warm || len(c.pairs)%2 == 0
	if freshFirst {
		p.Fresh = c.measure(first, config, freshSeed)
	}
	clear(c.warm.writeBound)
	p.Warm = c.measure(c.warm, config, warmSeed)
	if c.warm.writeBound[config.Key()] {
		p.Class = writeBound
	}
	if !freshFirst {
		p.Fresh = c.measure(c.fresh, config, freshSeed)
	}
	c.add(p)
}

// measureCyclic makes its two runs side by side, since each takes up to ten minutes, and spends them waiting at its own throttle.
func (c *comparison) measureCyclic() {
	hosttest.Must(c, c.warm.keeper.drop(c.Context()))
	// This run leaves much debt.
	c.measure(c.warm, c.config("buffer_pool: [256MiB], cpu: [50%], io: [400MiB/s]"), c.random.Uint64())
	config := c.config("buffer_pool: [256MiB], cpu: [100%], io: [2MiB/s]")
	p, freshSeed, warmSeed := pair{Class: cyclic}, c.random.Uint64(), c.random.Uint64()
	var both sync.WaitGroup
	both.Go(func() { p.Warm = c.measure(c.warm, config, warmSeed) })
	p.Fresh = c.measure(c.fresh, config, freshSeed)
	both.Wait()
	c.add(p)
}

func (c *comparison) add(p pair) {
	c.pairs = append(c.pairs, p)
	fmt.Println(p)
	if *agreementRuns != "" {
		text, err := json.Marshal(c.pairs)
		hosttest.Must(c, err)
		hosttest.Must(c, os.WriteFile(*agreementRuns, text, 0o644))
	}
}
