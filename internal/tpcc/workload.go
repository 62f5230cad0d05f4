package tpcc

import (
	"context"
	"errors"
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
	return workload.Kind{Name: "tpcc", Mode: workload.Timed, Decode: decode, Parameters: parameter.Readers{
		dataset.Warehouses: parameter.Count(1, MaxWarehouses), dataset.Connections: parameter.Count(1, MaxConnections),
	}}
}

// Workload is the workload section of an experiment. A parameter takes the place of a field of its name.
type Workload record.TPCC

func decode(n section.Node, around workload.Surroundings) workload.Workload {
	w := Workload(around.Defaults.TPCC)
	fixed := func(name string, into *int, most int) func(section.Node) {
		return func(n section.Node) {
			if slices.Contains(around.Space.Names(), name) {
				n.Fail("is in space too; remove one of the two")
			}
			*into = n.Integer(1, most)
		}
	}
	n.Read(section.Fields{
		"kind":              func(section.Node) {},
		dataset.Warehouses:  fixed(dataset.Warehouses, &w.Warehouses, MaxWarehouses),
		dataset.Connections: fixed(dataset.Connections, &w.Connections, MaxConnections),
		"think_time":        func(n section.Node) { w.ThinkTime = n.Flag() },
		"protocol":          func(n section.Node) { w.Protocol = string(section.Parsed(n, ParseProtocol)) },
	})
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
	options := Options{Warehouses: w.Warehouses, Connections: w.Connections, Protocol: Protocol(w.Protocol), ThinkTime: w.ThinkTime}
	if level, varies := config[dataset.Warehouses]; varies {
		options.Warehouses = int(level.Float())
	}
	if level, varies := config[dataset.Connections]; varies {
		options.Connections = int(level.Float())
	}
	return options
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
	driver, err := Connect(ctx, database, options)
	if err != nil {
		return nil, err
	}
	return trialDriver{driver, w.ThinkTime}, nil
}

// A trialDriver is a Driver as a workload.Load.
type trialDriver struct {
	*Driver
	thinks bool
}

func (d trialDriver) Window() record.Transactions { return d.Result() }
func (d trialDriver) Commits() int64              { return d.NewOrders() }
func (d trialDriver) Idle() bool                  { return d.thinks && !d.Stalled() }

// Close waits for nothing: a sound trial has stopped the driver already.
func (d trialDriver) Close(cause error) error {
	err := d.Stop(0)
	if errors.Is(cause, workload.ErrFailed) {
		return err
	}
	return cause
}

func (trialDriver) Metrics(window record.Transactions) map[string]float64 {
	metrics := map[string]float64{workload.TpmC: window.TpmC}
	if latency := window.Latencies[NewOrder]; latency.Count > 0 {
		metrics[workload.LatencyP50] = float64(latency.P50)
		metrics[workload.LatencyP95] = float64(latency.P95)
		metrics[workload.LatencyP99] = float64(latency.P99)
	}
	return metrics
}
