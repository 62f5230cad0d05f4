// Package trial makes one measurement, from restore to teardown.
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
	"harness/internal/experiment"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
	"harness/internal/version"
)

// Phase is a step of preparing or measuring.
type Phase string

// The phases, in order.
const (
	Preparing Phase = "preparing"
	Loading   Phase = "loading"
	Restoring Phase = "restoring"
	Warming   Phase = "warming"
	Settling  Phase = "settling"
	Measuring Phase = "measuring"
	Verifying Phase = "verifying"
)

// Activity is what a trial is doing now.
type Activity struct {
	Phase Phase `json:"phase"`
	// TpmC is the rate in the last second, while transactions run.
	TpmC *float64 `json:"tpmC,omitempty"`
}

// A workload is the part of a trial that depends on what is being measured.
type workload interface {
	// check finds, quickly and without changing anything, what would stop prepare or measure.
	check(ctx context.Context) (Needs, error)
	prepare(ctx context.Context, environment *record.Environment, report func(Activity)) error
	// measure fills in the result, with dir as the trial's directory. Its error becomes the run's fault.
	measure(ctx context.Context, dir string, result *Result, report func(Activity)) error
}

// Needs is an estimate of what an experiment will take.
type Needs struct {
	// Server names the database server that was found.
	Server string
	// Setup comes once, before the first trial. Trial is 0 where it cannot be known.
	Setup, Trial time.Duration
	Disk         quantity.Bytes
}

// Result is what a trial found.
type Result struct {
	record.Run
	record.Detail
}

// Bench runs one experiment's trials on this machine, one at a time.
type Bench struct {
	machine    *testbed.Machine
	experiment *experiment.Experiment
	host       record.Host
	workload   workload
	inputs     []record.Input
	// blueprint is nil for the local testbed.
	blueprint *testbed.Blueprint
	// base is the directory that each trial's starts as a copy of, once it has been made.
	base       string
	baseMade   time.Time
	identities *testbed.Identities
	// reported is the files of the runs so far.
	reported record.Digests
	// hookFiles is what the hooks have read to make the directory.
	hookFiles record.Digests
	outside   outsideData
	// Needs is what the experiment was found to need.
	Needs Needs
}

// NewBench checks that the machine can run the experiment, and changes nothing.
func NewBench(ctx context.Context, machine *testbed.Machine, e *experiment.Experiment, inputs []record.Input) (*Bench, error) {
	host, err := collector.Fingerprint()
	if err != nil {
		return nil, err
	}
	b := &Bench{
		machine: machine, experiment: e, host: host, inputs: inputs, identities: machine.Identities(),
		reported: record.Digests{}, hookFiles: record.Digests{}, outside: newOutsideData(),
	}
	if len(e.Testbed.Domains) > 0 {
		if b.workload = (&database{Bench: b, site: guestServer{b}}); e.Command != nil {
			b.workload = guestCommand{command{b}}
		}
		err = b.checkDomains(ctx)
	} else {
		if b.workload = (&database{Bench: b, site: &localServer{Bench: b}}); e.Command != nil {
			b.workload = command{b}
		}
		err = b.checkLimits()
	}
	if err := cmp.Or(err, b.checkPrograms()); err != nil {
		return nil, err
	}
	if b.Needs, err = b.workload.check(ctx); err != nil {
		return nil, err
	}
	return b, b.requireFree(b.Needs.Disk + Headroom)
}

// Recheck says whether the machine can still run the experiment.
func (b *Bench) Recheck(ctx context.Context) error {
	now, err := NewBench(ctx, b.machine, b.experiment, b.inputs)
	if err == nil && b.blueprint != nil && now.blueprint.Stamp != b.blueprint.Stamp {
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
	if b.blueprint != nil {
		environment.Hypervisor, environment.Emulated = b.blueprint.Hypervisor.String(), b.blueprint.Emulated
		environment.GuestShape, environment.GuestStamp = b.blueprint.Shape, b.blueprint.Stamp
	}
	err := b.makeBase(ctx)
	if err == nil {
		err = b.workload.prepare(ctx, &environment, report)
	}
	if err != nil {
		err = cmp.Or(b.requireFree(exhausted), err)
	}
	return environment, err
}

// Measure makes one trial. A trial that goes wrong is a run with a fault; an
// error means that there is no run, because of cancellation or a full disk.
func (b *Bench) Measure(ctx context.Context, config dataset.Config, seed uint64, report func(Activity)) (Result, error) {
	if err := b.requireFree(Headroom / 2); err != nil {
		return Result{}, err
	}
	result := Result{Run: record.Run{Config: config, Seed: seed, Started: time.Now(), Host: b.host.Name}}
	// QEMU meters a guest's disks wherever their files are.
	if result.Unmetered = b.blueprint == nil && b.machine.DiskErr != nil; b.blueprint != nil {
		result.Emulated, result.GuestStamp = b.blueprint.Emulated, b.blueprint.Stamp
	}
	blank := result
	err := b.attempt(ctx, &result, report)
	if errors.Is(err, errEvictable) {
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
	return b.betweenHooks(ctx, b.experiment.Bind(result.Config, result.Seed), func(dir string) error {
		stalls := watchStalls(b.machine.Cgroups.Stopped)
		return stalls.stop(b.workload.measure(ctx, dir, result, stalls.following(report)))
	})
}

// Close leaves the host as it was found, but for the snapshot.
func (b *Bench) Close(ctx context.Context) error {
	return errors.Join(b.afterCampaign(ctx), b.machine.ClearScratch())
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
