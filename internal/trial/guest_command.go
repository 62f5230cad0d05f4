package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"harness/internal/collector"
	"harness/internal/experiment"
	"harness/internal/process"
	"harness/internal/testbed"
)

// guestCommand is the workload of any program, in the first guest.
type guestCommand struct{ command }

func (c guestCommand) check(ctx context.Context) (Needs, error) {
	if _, found := testbed.FindProgram(testbed.WorkDiskMaker); !found {
		return Needs{}, errors.New(testbed.WorkDiskMaker + " was not found; install the e2fsprogs package")
	}
	return c.command.check(ctx)
}

func (c guestCommand) measure(ctx context.Context, dir string, result *Result, report func(Activity)) error {
	return c.withGuests(ctx, result.Config, testbed.Boot{Work: dir}, func(limited rig, guests *testbed.Guests) error {
		if err := guests.AwaitWork(ctx); err != nil {
			return err
		}
		if err := limited.limit(); err != nil {
			return err
		}
		report(Activity{Phase: Measuring})
		program, ended, err := c.execute(ctx, c.program(c.experiment.Command.Run, result, dir), limited, guests)
		if err != nil {
			return err
		}
		proof := result.judge(limited, ended.trace, c.host.Cores)
		report(Activity{Phase: Verifying})
		if err := limited.lift(); err != nil {
			return err
		}
		if !ended.timedOut {
			stdout, stderr, err := program.Output(ctx)
			if err != nil {
				return err
			}
			fmt.Fprint(ended.stdout, stdout)
			fmt.Fprint(ended.stderr, stderr)
		}
		if err := ended.failure(c.experiment.Command.Timeout); err != nil {
			return err
		}
		if err := ended.readMetrics(c.experiment.Command.Metrics, result); err != nil {
			return err
		}
		if least := 10 * testbed.Glance; ended.exit.Elapsed < least {
			delete(result.Metrics, experiment.Seconds)
			delete(result.Metrics, experiment.CPUSeconds)
			if _, kept := result.Metrics[c.experiment.Metric]; !kept {
				return invalid(fmt.Sprintf("%s ended within %v, too soon to be timed from outside its guest; give it more work", ended.name, least))
			}
		}
		// What reaches the disk only now had stayed in the guest's page cache.
		if err := guests.Flush(ctx); err != nil {
			return err
		}
		flushed, err := limited.usage()
		return cmp.Or(err, escapedWrites(ended.name, flushed.Written-ended.trace.First.Written, limited.storage(), ended.trace), proof)
	})
}

var errTimedOut = errors.New("timed out")

func (c guestCommand) execute(ctx context.Context, p testbed.Program, limited rig, guests *testbed.Guests) (*testbed.GuestProgram, execution, error) {
	x := execution{name: p.Args[0], stdout: process.NewTail(outputTail), stderr: process.NewTail(outputTail)}
	program, err := guests.Launch(p.Args, p.Env, outputTail)
	if err != nil {
		return nil, x, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.experiment.Command.Timeout, errTimedOut)
	defer cancel()
	var tracing *collector.Collector
	exit, err := program.Wait(ctx, func() { tracing = limited.trace() })
	if tracing == nil {
		return nil, x, fmt.Errorf("%s did not begin (%w); the guest must have its first serial port as /dev/ttyS0", x.name, err)
	}
	if x.timedOut = errors.Is(err, errTimedOut); x.timedOut {
		err = nil
	}
	if x.exit.Elapsed = exit.Elapsed; exit.Status != 0 {
		x.exit.Err = fmt.Errorf("exit status %d", exit.Status)
	}
	trace, traceErr := tracing.Stop()
	x.trace = trace
	return program, x, cmp.Or(err, traceErr)
}
