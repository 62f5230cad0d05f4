package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"harness/internal/actuator"
	"harness/internal/collector"
	"harness/internal/process"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
)

// An execution is a task in a system's cgroup or, if the task has a service, in a cgroup beside it.
type execution struct {
	// handed is the bytes of the limited program's calls to write.
	handed quantity.Bytes
	system *system
	task   testbed.Task
	// service and client are nil for a task without a service.
	service *service
	client  *actuator.Cgroup
	// limitedOpens is of the limited program, and clientOpens of a service's client.
	limitedOpens, clientOpens *process.Opens
	outcome                   testbed.Outcome
}

func (s *system) Stage(ctx context.Context, task testbed.Task) (_ testbed.Execution, err error) {
	if limitsReads(s.limits) {
		s.outside.evict()
	}
	x := &execution{system: s, task: task, limitedOpens: process.WatchOpens(), clientOpens: process.WatchOpens()}
	s.execution = x
	if task.Service == nil {
		return x, nil
	}
	if x.service, err = startService(ctx, s.Machine, s.group, task, x.limitedOpens); err != nil {
		return nil, err
	}
	x.client, err = s.Machine.Group("client")
	return x, err
}

func (x *execution) Run(ctx context.Context, window testbed.Window) (client time.Duration, err error) {
	limited := x.system.group
	stdout, stderr := process.NewTail(testbed.OutputTail), process.NewTail(testbed.OutputTail)
	p, group := x.task.Program, limited
	p.Stdout, p.Stderr, p.Starting, p.Opens = stdout, stderr, window.Open, x.limitedOpens
	if x.service != nil {
		group, p.Opens = x.client, x.clientOpens
	}
	dirtiedBefore, handedBefore := limited.Writes()
	started, err := x.system.Machine.Launch(group, p)
	if err != nil {
		return 0, err
	}
	select {
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-time.After(x.task.Timeout):
		x.outcome.TimedOut = true
	case <-started.Exited():
	}
	window.Close()
	dirtied, handed := limited.Writes()
	// Whatever it left running would hold its output open.
	group.Kill()
	// One that timed out may not die before its limits are lifted.
	if !x.outcome.TimedOut {
		exit := started.Wait()
		x.outcome.Err, x.outcome.Elapsed, x.outcome.Dirtied, x.handed = exit.Err, exit.Elapsed, exit.Dirtied, exit.Handed
	}
	x.outcome.Stdout, x.outcome.Stderr = stdout.String(), stderr.String()
	if x.service == nil {
		return 0, nil
	}
	x.outcome.Dirtied, x.handed = dirtied-dirtiedBefore, handed-handedBefore
	usage, err := x.client.Usage()
	return usage.CPU, err
}

func (x *execution) Outcome(_ context.Context, trace collector.Trace) (testbed.Outcome, error) {
	// The kernel counts a whole large folio as dirtied by a small write, so a program that syncs as it goes is judged by its calls.
	// What is written through a mapping is handed to no call, and shows as dirty pages.
	const fewFolios = 8 * quantity.MiB
	if trace.MostDirty < fewFolios {
		x.outcome.Dirtied = min(x.outcome.Dirtied, max(x.handed, trace.Last.Written-trace.First.Written+trace.Last.Dirty))
	}
	return x.outcome, x.service.died(x.system.group)
}

// close accounts for the files that the programs used outside their directory.
func (x *execution) close(cause error) error {
	s := x.system
	if x.client != nil {
		cause = errors.Join(cause, x.client.Remove())
	}
	opened, watchErr := x.limitedOpens.Close()
	openedByClient, _ := x.clientOpens.Close() // Its reads are not limited, and it is identified as far as it can be.
	s.opened = slices.Concat(opened, openedByClient)
	switch {
	case cause != nil || !limitsReads(s.limits):
		return cause
	case watchErr != nil:
		return record.Invalidate(fmt.Sprintf("reads that pass no throttle cannot be ruled out (%v); give the daemon CAP_SYS_ADMIN and a kernel with fanotify", watchErr))
	}
	return s.escapedReads(opened, s.request.Began, s.limits, x.outcome.Elapsed)
}
