package tpcc

import (
	"context"
	"fmt"
	"slices"
	"time"

	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/parameter"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/section"
	"harness/internal/testbed"
	"harness/internal/workload"
)

// WorkloadKind is for the table of kinds.
func WorkloadKind() workload.Kind {
	return workload.Kind{Name: "tpcc", Mode: workload.Timed, Decode: decode, Parameters: workload.PacingParameters(parameter.Readers{
		dataset.Warehouses: parameter.Count(1, MaxWarehouses),
	})}
}

// Workload is the workload section of an experiment. A parameter takes the place of a field of its name.
type Workload struct {
	workload.Pacing
	Warehouses int
	Protocol   Protocol
	ThinkTime  bool
}

func decode(n section.Node, around workload.Surroundings) workload.Workload {
	usual := around.Defaults.TPCC
	w := Workload{Warehouses: usual.Warehouses, Protocol: Protocol(usual.Protocol), ThinkTime: usual.ThinkTime}
	around.Assume(n, dataset.Warehouses, fmt.Sprint(w.Warehouses))
	n.Assume("think_time", fmt.Sprint(w.ThinkTime))
	n.Assume("protocol", string(w.Protocol))
	w.Read(n, around, section.Fields{
		dataset.Warehouses: around.Count(dataset.Warehouses, &w.Warehouses, 1, MaxWarehouses),
		"think_time":       func(n section.Node) { w.ThinkTime = n.Flag() },
		"protocol":         func(n section.Node) { w.Protocol = section.Parsed(n, ParseProtocol) },
	})
	if w.ThinkTime && (w.Rate > 0 || slices.Contains(around.Space.Names(), dataset.ArrivalRate)) {
		n.Get("think_time").Fail("and rate both set the pace; remove one of the two")
	}
	return w
}

// Metrics has the latencies of New-Order.
func (Workload) Metrics() []dataset.Metric {
	metrics := []dataset.Metric{{Name: workload.TpmC, Direction: dataset.Higher}}
	for _, name := range []string{workload.LatencyP50, workload.LatencyP95, workload.LatencyP99, workload.PoolMissRatio, workload.PageLatency} {
		metrics = append(metrics, dataset.Metric{Name: name, Direction: dataset.Lower})
	}
	return metrics
}

func (Workload) Files() workload.Files { return workload.Files{} }

func (w Workload) options(config dataset.Config) Options {
	pacing := w.At(config)
	return Options{
		Warehouses:  workload.CountAt(config, dataset.Warehouses, w.Warehouses),
		Connections: pacing.Connections, Rate: pacing.Rate, Protocol: w.Protocol, ThinkTime: w.ThinkTime,
	}
}

func (w Workload) Database(config dataset.Config) (workload.Database, bool) {
	options := w.options(config)
	return workload.Database{Data: Data(options.Warehouses), Connections: options.Connections}, true
}

// Data is the load of so many warehouses. Every campaign loads the same rows, so that they share a snapshot.
func Data(warehouses int) testbed.Data {
	const seed, sizeEach, timeEach = 1, 100 * quantity.MiB, 5 * time.Second
	const ordersEach = 30_000 // Clause 4.3.3.1.
	return testbed.Data{
		Name: "tpcc", Scale: fmt.Sprint(warehouses, "w"), Version: DataVersion,
		Size: quantity.Bytes(warehouses) * sizeEach, LoadTime: time.Duration(warehouses) * timeEach,
		Doubling: int64(warehouses) * ordersEach,
		Fill: func(ctx context.Context, database engine.Database) error {
			if loaded, err := Warehouses(ctx, database); err != nil || loaded != warehouses {
				if _, err := Load(ctx, database, LoadOptions{Warehouses: warehouses, Seed: seed, Replace: true}); err != nil {
					return err
				}
			}
			return Prepare(ctx, database, Options{Warehouses: warehouses, Protocol: Procedures})
		},
	}
}

func (w Workload) Connect(ctx context.Context, system testbed.System, trial workload.Trial) (workload.Driver, error) {
	options, database := w.options(trial.Config), system.Server().Database()
	options.Seed = trial.Seed
	if err := Prepare(ctx, database, options); err != nil {
		return nil, err
	}
	generator, err := Connect(ctx, database, options)
	if err != nil {
		return nil, err
	}
	return trialDriver{workload.Generated{Generator: generator, Pauses: w.ThinkTime || options.Rate > 0}}, nil
}

// A trialDriver reports on New-Orders.
type trialDriver struct{ workload.Generated }

func (trialDriver) Throughput() string { return workload.TpmC }

func (trialDriver) Report(window record.Window) (map[string]float64, record.Detail) {
	counts := withNewOrders(window)
	metrics := map[string]float64{workload.TpmC: counts.TpmC}
	workload.AddPercentiles(metrics, "", window.Latencies[NewOrder])
	return metrics, record.Detail{TPCC: &counts}
}
