// Package trial makes one measurement, on a fresh system or on the server that the
// one before left running. It knows testbeds, engines and workloads only by their interfaces.
package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"harness/internal/collector"
	"harness/internal/engine"
	"harness/internal/process"
	"harness/internal/record"
	"harness/internal/testbed"
	"harness/internal/workload"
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
	// TpmC or TPS, by the workload, is the rate in the last second, while transactions run.
	TpmC *float64 `json:"tpmC,omitempty"`
	TPS  *float64 `json:"tps,omitempty"`
}

// Result is what a trial found.
type Result struct {
	record.Run
	record.Detail
}

// A trial is the one sequence for every workload and testbed. It touches the host only through them.
type trial struct {
	testbed  testbed.Testbed
	request  testbed.Request
	workload workload.Workload
	input    workload.Trial
	timing   record.Measure
	// prepared is the server's release when the campaign was prepared.
	prepared engine.Release
	// sizesCache says that the testbed has the page_cache parameter.
	sizesCache bool
	cores      int
	report     func(Activity)
	// keeper and writeBound are the bench's, and outlive the trial.
	keeper     *keeper
	writeBound map[string]bool
	// company is nil for a workload that has the host to itself.
	company *company

	result    *Result
	boot      *boot
	actuators actuators
	// opened is the system's word on the files that its programs used.
	opened []process.OpenedFile
}

// steps is the part of the sequence that differs between a load and a job.
type steps interface {
	// settle ends with the limits applied.
	settle(ctx context.Context) error
	measure(ctx context.Context) (collector.Trace, error)
	// finish fills in the metrics once the limits are lifted. It returns the first of its own faults and the limits'.
	finish(ctx context.Context, trace collector.Trace, proof error) error
}

// run fills in the result. Its error becomes the run's fault.
func (t *trial) run(ctx context.Context) error {
	err := t.runOnce(ctx)
	if errors.Is(err, errWriteBound) {
		return t.runOnce(ctx)
	}
	return err
}

func (t *trial) runOnce(ctx context.Context) (err error) {
	t.result.Boot = record.Boot{}
	if err := t.acquire(ctx); err != nil {
		return err
	}
	defer func() { err = t.release(ctx, err) }()
	system := t.boot.system
	t.actuators = newActuators(system.Actuators())
	driver, err := t.connect(ctx, system)
	if err != nil {
		return err
	}
	defer func() { err = driver.Close(err) }()

	var s steps
	switch driver := driver.(type) {
	case workload.Load:
		s = &loadSteps{trial: t, server: system.Server(), driver: driver}
	case workload.Job:
		s = jobSteps{t, driver}
	default:
		return fmt.Errorf("the driver %T is neither a load nor a job", driver)
	}
	if err := s.settle(ctx); err != nil {
		return err
	}
	t.report(Activity{Phase: Measuring})
	trace, err := s.measure(ctx)
	if err != nil {
		return err
	}
	proof := t.result.judge(t.actuators, trace, t.cores)
	// Only without its limits can a starved system be told from a hung one.
	t.report(Activity{Phase: Verifying})
	if err := t.actuators.lift(); err != nil {
		return cmp.Or(proof, err)
	}
	return s.finish(ctx, trace, proof)
}

// answerTimeout is how long a server whose limits are lifted may stay silent before it counts as hung.
const answerTimeout = 20 * time.Second

// connect first checks that any server is the campaign's, with the configuration's settings.
func (t *trial) connect(ctx context.Context, system testbed.System) (workload.Driver, error) {
	if t.request.Database == nil {
		return t.workload.Connect(ctx, system, t.input)
	}
	server := system.Server()
	if now := server.Release(); now != t.prepared {
		return nil, serverChanged(t.prepared.String(), now.String())
	}
	t.result.EffectivePool = server.Pool()
	if err := server.Verify(t.request.Database.Settings); err != nil {
		return nil, record.Invalidate(err.Error())
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	driver, err := t.workload.Connect(ctx, system, t.input)
	return driver, hungIfLate(err)
}

func serverChanged(then, now string) error {
	return fmt.Errorf("the server was %s when the campaign began, and is now %s; put that back, or measure under a new name with this dataset as its legacy", then, now)
}

func hungIfLate(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w for %v", record.ErrHung, answerTimeout)
	}
	return err
}
