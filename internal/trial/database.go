package trial

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
	"harness/internal/tpcc"
)

// Rates for estimates, on the cautious side of a small cloud machine's.
const (
	loadTimePerWarehouse                    = 5 * time.Second
	restoreRate          quantity.Bandwidth = 400 << 20
	serverStart                             = 300 * time.Millisecond
)

// database is the TPC-C workload on a private server.
type database struct {
	*Bench
	server   testbed.Server
	snapshot *testbed.Snapshot
}

func (d *database) check(ctx context.Context) (_ Needs, err error) {
	e := d.experiment
	if d.server, err = d.machine.FindServer(ctx, e.Testbed.Server); err != nil {
		return Needs{}, err
	}
	for _, config := range levelByLevel(e.Space) {
		switch pool := experiment.Size(config, experiment.BufferPool); {
		case pool > 0 && pool < d.server.MinPool():
			return Needs{}, fmt.Errorf("buffer_pool %v is below this server's minimum of %v; raise that level", pool, d.server.MinPool())
		case pool > d.host.Memory:
			return Needs{}, fmt.Errorf("buffer_pool %v is more than this host's %v of memory; lower that level", pool, d.host.Memory)
		}
	}
	d.snapshot = d.machine.Snapshot(d.server, e.TPCC.Warehouses, e.Testbed.Settings)
	size, warmup := d.snapshot.Size(), e.Measure.Warmup
	if e.Measure.AutoWarmup {
		warmup = min(warmup, 2*settleSpan)
	}
	needs := Needs{
		Server: d.server.String(), Disk: size,
		Trial: time.Duration(float64(size)/float64(restoreRate)*float64(time.Second)) + serverStart + warmup + e.Measure.Duration,
	}
	if !d.snapshot.Exists() {
		needs.Disk, needs.Setup = 2*size, time.Duration(1+e.TPCC.Warehouses)*loadTimePerWarehouse
	}
	return needs, nil
}

// prepare loads the database, then starts the server with each level that it might refuse or adjust.
func (d *database) prepare(ctx context.Context, environment *record.Environment, report func(Activity)) error {
	if !d.snapshot.Exists() {
		report(Activity{Phase: Loading})
	}
	if err := d.snapshot.Load(ctx); err != nil {
		return fmt.Errorf("cannot load the database: %w", err)
	}
	report(Activity{Phase: Preparing})
	environment.Server = d.server.String()
	tried := map[string]bool{}
	for i, config := range d.experiment.Configs {
		novel := i == 0
		for name, level := range config {
			// Every server keeps a pool of whole 8 MiB.
			oddPool := name == experiment.BufferPool && experiment.Size(config, name)%(8*quantity.MiB) != 0
			if key := name + "=" + level.String(); !tried[key] && (oddPool || strings.HasPrefix(name, experiment.ServerPrefix)) {
				tried[key], novel = true, true
			}
		}
		if !novel {
			continue
		}
		variables, err := d.tryOut(ctx, config)
		if err != nil {
			return err
		}
		if i == 0 {
			environment.Settings = variables
		}
	}
	return nil
}

func (d *database) tryOut(ctx context.Context, config dataset.Config) (variables map[string]string, err error) {
	settings := d.settings(config)
	err = d.withServer(ctx, settings, actuator.Limits{}, func(_ *actuator.Cgroup, server *testbed.Instance) error {
		variables = server.Variables
		return settings.Check(variables)
	})
	return variables, err
}

func (d *database) settings(config dataset.Config) testbed.Settings {
	return testbed.Settings{
		Pool: experiment.Size(config, experiment.BufferPool), Connections: d.experiment.TPCC.Connections,
		Variables: d.experiment.Variables(config), Buffered: experiment.Size(config, experiment.PageCache) > 0,
	}
}

// standing is the limits that hold from a program's start. The others are
// lifted while it starts and stops, but memory cannot be taken back once used.
func standing(limits actuator.Limits) actuator.Limits {
	return actuator.Limits{Memory: limits.Memory, CPUSet: limits.CPUSet}
}

// withServer runs use on a freshly restored server, and always ends that server.
func (d *database) withServer(ctx context.Context, settings testbed.Settings, limits actuator.Limits, use func(*actuator.Cgroup, *testbed.Instance) error) (err error) {
	group, err := d.machine.Group("server")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, group.Remove()) }()
	if err := group.Apply(standing(limits)); err != nil {
		return err
	}
	server, err := d.snapshot.Start(ctx, group, settings)
	if server == nil {
		return err
	}
	defer server.Close()
	if err == nil {
		err = use(group, server)
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	return diagnose(err, group, server)
}

// diagnose finds whether the server is behind an error, and attaches its log.
func diagnose(err error, group *actuator.Cgroup, server *testbed.Instance) *record.Fault {
	fault := asFault(err)
	if fault.Kind == record.Invalid {
		return fault
	}
	// A dying server drops its connections a while before it exits.
	const dying = 2 * time.Second
	select {
	case <-server.Exited():
		fault.Kind = record.Crashed
		if exit := server.Wait(); server.Variables != nil {
			fault.Reason = fmt.Sprintf("the server died (%v)", exit.Err)
		}
		if usage, err := group.Usage(); err == nil && usage.OOMKills > 0 {
			fault.Kind, fault.Reason = record.OutOfMemory, "the server was killed for using more than its memory limit"
		}
	case <-time.After(dying):
		if errors.Is(err, tpcc.ErrHung) {
			fault.Kind = record.Hung
		}
	}
	fault.Log = server.Log()
	return fault
}

func (d *database) measure(ctx context.Context, _ string, result *Result, report func(Activity)) error {
	settings, limits, workload := d.settings(result.Config), experiment.Limits(result.Config), d.experiment.TPCC
	return d.withServer(ctx, settings, limits, func(group *actuator.Cgroup, server *testbed.Instance) error {
		result.EffectivePool = testbed.EffectivePool(server.Variables)
		if err := settings.Check(server.Variables); err != nil {
			return invalid(err.Error())
		}
		options := tpcc.Options{
			Warehouses: workload.Warehouses, Connections: workload.Connections, Seed: result.Seed,
			Protocol: workload.Protocol, ThinkTime: workload.ThinkTime,
		}
		driver, err := connect(ctx, server, options)
		if err != nil {
			return err
		}
		s := &session{database: d, group: group, limits: limits, server: server, driver: driver, result: result, report: report}
		err = s.run(ctx)
		// After a failure the driver holds the cause; after cancellation there is nothing to wait for.
		if stopErr := driver.Stop(0); errors.Is(err, errDriverFailed) {
			err = stopErr
		}
		return err
	})
}

func connect(ctx context.Context, server *testbed.Instance, options tpcc.Options) (*tpcc.Driver, error) {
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
		return fmt.Errorf("%w for %v", tpcc.ErrHung, answerTimeout)
	}
	return err
}
