package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"harness/internal/collector"
	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/experiment"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
	"harness/internal/version"
	"harness/internal/workload"
)

// Needs is an estimate of what an experiment will take.
type Needs struct {
	testbed.Needs
	// Trial is 0 where it cannot be known.
	Trial time.Duration
}

// Bench runs one experiment's trials on this machine, one at a time.
type Bench struct {
	machine    *testbed.Machine
	experiment *experiment.Experiment
	host       record.Host
	testbed    testbed.Testbed
	inputs     []record.Input
	// releases is of the servers when they were tried, by the names that the experiment gives.
	releases map[string]engine.Release
	// base is the directory that each trial's starts as a copy of, once it has been made.
	base       string
	baseMade   time.Time
	identities *testbed.Identities
	// reported is the files of the runs so far.
	reported record.Digests
	// hookFiles is what the hooks have read to make the directory.
	hookFiles record.Digests
	keeper    keeper
	// writeBound has the keys of the configurations that were seen to be held back by their write limit.
	writeBound map[string]bool
	// company is that of a tenant's present trial.
	company *company
	// Needs is what the experiment was found to need.
	Needs Needs
}

// NewBench checks that the machine can run the experiment, and changes nothing.
func NewBench(ctx context.Context, machine *testbed.Machine, e *experiment.Experiment, inputs []record.Input) (*Bench, error) {
	host, err := collector.Fingerprint()
	if err != nil {
		return nil, err
	}
	e = e.WithInputs(workload.Inputs{List: inputs, Open: machine.OpenInput})
	b := &Bench{
		machine: machine, experiment: e, host: host, inputs: inputs, identities: machine.Identities(),
		reported: record.Digests{}, hookFiles: record.Digests{}, releases: map[string]engine.Release{},
		keeper: keeper{timeout: idleTimeout}, writeBound: map[string]bool{},
	}
	if b.testbed, err = e.Testbed.Open(ctx, testbed.Site{Machine: machine, Host: host, Engines: e.Engines}, e.Demand()); err != nil {
		return nil, err
	}
	if err := b.checkPrograms(); err != nil {
		return nil, err
	}
	b.Needs = b.estimate()
	return b, b.requireFree(b.Needs.Disk + Headroom)
}

func (b *Bench) estimate() Needs {
	needs := Needs{Needs: b.testbed.Needs()}
	if b.experiment.Mode == workload.Timed {
		needs.Trial = needs.Start + DrivingTime(b.experiment.Measure)
	}
	for _, input := range b.inputs {
		// It is kept, placed for the campaign, and copied for the trial.
		needs.Disk += 3 * input.Size
	}
	return needs
}

// Recheck says whether the machine can still run the experiment.
func (b *Bench) Recheck(ctx context.Context) error {
	now, err := NewBench(ctx, b.machine, b.experiment, b.inputs)
	if err == nil && now.Needs.Stamp != b.Needs.Stamp {
		return testbed.ErrChanged
	}
	if err == nil && now.Needs.Server != b.Needs.Server {
		return serverChanged(b.Needs.Server, now.Needs.Server)
	}
	return err
}

// Prepare does what is needed once before trials. The caller must Close the
// bench afterwards, even after an error.
func (b *Bench) Prepare(ctx context.Context, report func(Activity)) (record.Environment, error) {
	environment := record.Environment{
		Host: b.host, CgroupVersion: b.machine.Cgroups.Version(), Disk: b.machine.Disk.Name, DiskModel: b.machine.Disk.Model(), HarnessVersion: version.String(),
	}
	err := b.prepare(ctx, &environment, report)
	if err != nil {
		err = cmp.Or(b.requireFree(exhausted), err)
	}
	return environment, err
}

func (b *Bench) prepare(ctx context.Context, environment *record.Environment, report func(Activity)) error {
	if err := b.makeBase(ctx); err != nil {
		return err
	}
	environment.Programs = b.startingPrograms()
	if err := b.testbed.Prepare(ctx, environment, func() { report(Activity{Phase: Loading}) }); err != nil {
		return fmt.Errorf("cannot load the database: %w", err)
	}
	report(Activity{Phase: Preparing})
	return b.tryServers(ctx, environment)
}

// Measure makes one trial. A trial that goes wrong is a run with a fault; an
// error means that there is no run, because of cancellation or a full disk.
// Only a sound run may leave its server running, with no client, for the next.
func (b *Bench) Measure(ctx context.Context, config dataset.Config, seed uint64, report func(Activity)) (Result, error) {
	result, err := b.measure(ctx, config, seed, report)
	if err != nil || result.Fault != nil {
		err = errors.Join(err, b.keeper.drop(ctx))
	}
	return result, err
}

func (b *Bench) measure(ctx context.Context, config dataset.Config, seed uint64, report func(Activity)) (Result, error) {
	if err := b.requireFree(Headroom / 2); err != nil {
		return Result{}, err
	}
	result := Result{Run: record.Run{Config: config, Seed: seed, Started: time.Now(), Host: b.host.Name}}
	b.testbed.Label(&result.Run)
	blank := result
	err := b.attempt(ctx, &result, report)
	if errors.Is(err, testbed.ErrTryAgain) {
		result = blank
		err = b.attempt(ctx, &result, report)
	}
	result.Elapsed = time.Since(result.Started)
	// A server that ran out of disk may have stalled without failing.
	stopped := cmp.Or(ctx.Err(), b.requireFree(exhausted))
	if errors.Is(err, syscall.ENOSPC) {
		stopped = err
	}
	if stopped != nil {
		// Its files may be what fills the disk.
		_, clearErr := b.machine.Workspace(trialWorkspace)
		return Result{}, errors.Join(stopped, clearErr)
	}
	if _, measured := result.Metrics[b.experiment.Metric]; err == nil && !measured {
		err = &record.Fault{Kind: record.NoMetric, Reason: "the run gave no value for " + b.experiment.Metric}
	}
	if err != nil {
		result.Fault = record.AsFault(err)
	}
	b.reportFiles(&result)
	return result, nil
}

func (b *Bench) attempt(ctx context.Context, result *Result, report func(Activity)) error {
	report(Activity{Phase: Restoring})
	e := b.experiment
	t := &trial{
		testbed: b.testbed, workload: e.Workload, timing: e.Measure, cores: b.host.Cores, result: result,
		request: testbed.Request{Config: result.Config, Lasting: e.KeepsServer()},
		keeper:  &b.keeper, writeBound: b.writeBound, company: b.company,
		input:      workload.Trial{Space: e.Space, Config: result.Config, Seed: result.Seed, Metric: e.Metric, Original: b.base},
		sizesCache: e.Testbed.Offer().ServerParameters[dataset.PageCache] != nil,
	}
	run := func(dir string) error {
		stalls := watchStalls(b.machine.Cgroups.Stopped)
		t.request.Dir, t.report = dir, stalls.following(report)
		return stalls.stop(t.run(ctx))
	}
	if database, needed := e.Database(result.Config); needed {
		// A server is known by its release, and not by the files that it opens.
		t.request.Database, t.prepared = &database, b.releases[database.Server]
		return b.betweenHooks(ctx, result.Config, result.Seed, run)
	}
	return b.betweenHooks(ctx, result.Config, result.Seed, func(dir string) error {
		began, ended := b.identities.Running(false)
		t.request.Began = began
		err := run(dir)
		ended()
		if err != nil {
			return err
		}
		return b.identify(result, t.opened, began)
	})
}

// Close leaves the host as it was found, but for the snapshot.
func (b *Bench) Close(ctx context.Context) error {
	return errors.Join(b.keeper.drop(ctx), b.testbed.Leave(ctx), b.afterCampaign(ctx), b.machine.ClearScratch())
}

const (
	// Headroom is the disk kept free for what a trial writes, and for the store.
	Headroom = 256 * quantity.MiB
	// exhausted is so little free disk that a write may have failed.
	exhausted = 8 * quantity.MiB
)

// diskShortage is a full disk, found before or instead of a failed write.
type diskShortage struct {
	dir          string
	free, needed quantity.Bytes
}

func (d diskShortage) Error() string {
	return fmt.Sprintf("the disk under %s has %v free and needs %v; free some space, or use another data directory", d.dir, d.free, d.needed)
}

func (diskShortage) Unwrap() error { return syscall.ENOSPC }

func (b *Bench) requireFree(needed quantity.Bytes) error {
	free, err := b.machine.Free()
	if err == nil && free < needed {
		return diskShortage{b.machine.Dir(), free, max(needed, Headroom)}
	}
	return err
}
