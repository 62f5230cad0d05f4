package trial

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/steady"
	"harness/internal/testbed"
	"harness/internal/tpcc"
)

// A site is where the server runs: on this machine, or in a guest.
type site interface {
	// check leaves the warm-up and the window out of a trial's time.
	check(ctx context.Context) (Needs, error)
	loaded() bool
	load(ctx context.Context) error
	// with runs use on a freshly restored server, under its standing limits only, and always ends that server.
	with(ctx context.Context, config dataset.Config, settings testbed.Settings, use func(rig, *testbed.Client) error) error
	name(*testbed.Client) string
}

// database is the TPC-C workload on a private server.
type database struct {
	*Bench
	site site
	// version is the server's when the campaign was prepared.
	version string
}

// DrivingTime is an estimate of a TPC-C trial's warm-up and window, where throughput is neither low nor cyclic.
func DrivingTime(measure record.Measure) time.Duration {
	const filling = 6 * time.Second
	warmup, window := 2*settleSpan, measure.Duration
	if measure.AutoDuration {
		warmup, window = filling+briefSettleSpan, min(window, steady.ShortestWindow*5/4)
	}
	if !measure.AutoWarmup {
		return measure.Warmup + window
	}
	return min(measure.Warmup, warmup) + window
}

func (d *database) check(ctx context.Context) (Needs, error) {
	needs, err := d.site.check(ctx)
	needs.Trial += DrivingTime(d.experiment.Measure)
	return needs, err
}

// prepare loads the database, then starts the server with each level that it might refuse or adjust.
func (d *database) prepare(ctx context.Context, environment *record.Environment, report func(Activity)) error {
	if !d.site.loaded() {
		report(Activity{Phase: Loading})
	}
	if err := d.site.load(ctx); err != nil {
		return fmt.Errorf("cannot load the database: %w", err)
	}
	report(Activity{Phase: Preparing})
	tried := map[string]bool{}
	for i, config := range d.experiment.Configs {
		novel := i == 0
		for name, level := range config {
			// Every server keeps a pool of whole 8 MiB.
			oddPool := name == dataset.BufferPool && experiment.Size(config, name)%(8*quantity.MiB) != 0
			if key := name + "=" + level.String(); !tried[key] && (oddPool || strings.HasPrefix(name, experiment.ServerPrefix)) {
				tried[key], novel = true, true
			}
		}
		if !novel {
			continue
		}
		// With no limits, a memory level that is too small fails its own runs and not the campaign.
		settings := d.settings(config)
		err := d.site.with(ctx, nil, settings, func(_ rig, server *testbed.Client) error {
			if i == 0 {
				environment.Server, environment.Settings, d.version = d.site.name(server), server.Variables, server.Variables["version"]
			}
			return settings.Check(server.Variables)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *database) settings(config dataset.Config) testbed.Settings {
	return testbed.Settings{
		Pool: experiment.Size(config, dataset.BufferPool), Connections: d.experiment.TPCC.Connections,
		Variables: d.experiment.Variables(config), Buffered: experiment.Size(config, dataset.PageCache) > 0,
	}
}

func (d *database) measure(ctx context.Context, _ string, result *Result, report func(Activity)) error {
	settings, workload := d.settings(result.Config), d.experiment.TPCC
	return d.site.with(ctx, result.Config, settings, func(limited rig, server *testbed.Client) error {
		if now := server.Variables["version"]; now != d.version {
			return serverChanged(d.version, now)
		}
		result.EffectivePool = testbed.EffectivePool(server.Variables)
		if err := settings.Check(server.Variables); err != nil {
			return invalid(err.Error())
		}
		options := tpcc.Options{
			Warehouses: workload.Warehouses, Connections: workload.Connections, Seed: result.Seed,
			Protocol: tpcc.Protocol(workload.Protocol), ThinkTime: workload.ThinkTime,
		}
		driver, err := connect(ctx, server, options)
		if err != nil {
			return err
		}
		s := &session{database: d, rig: limited, server: server, driver: driver, result: result, report: report}
		err = s.run(ctx)
		// After a failure the driver holds the cause; after cancellation there is nothing to wait for.
		if stopErr := driver.Stop(0); errors.Is(err, errDriverFailed) {
			err = stopErr
		}
		return err
	})
}

func serverChanged(then, now string) error {
	return fmt.Errorf("the server was %s when the campaign began, and is now %s; put that back, or measure under a new name with this dataset as its legacy", then, now)
}

func connect(ctx context.Context, server *testbed.Client, options tpcc.Options) (*tpcc.Driver, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if err := tpcc.Prepare(ctx, server.Database, options); err != nil {
		return nil, hungIfLate(err)
	}
	driver, err := tpcc.Connect(ctx, server.Database, options)
	return driver, hungIfLate(err)
}

func hungIfLate(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w for %v", record.ErrHung, answerTimeout)
	}
	return err
}
