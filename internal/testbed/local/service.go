package local

import (
	"context"
	"fmt"
	"time"

	"harness/internal/actuator"
	"harness/internal/process"
	"harness/internal/record"
	"harness/internal/testbed"
)

// readyPause is the wait between two tries of a service's ready command.
const readyPause = 20 * time.Millisecond

// A service is the limited program that a command is the client of. It ends with its cgroup.
type service struct {
	*process.Process
	log *process.Tail
}

// startService returns once the service's ready command succeeds.
func startService(ctx context.Context, m *testbed.Machine, group *actuator.Cgroup, task testbed.Task, opens *process.Opens) (_ *service, err error) {
	s := &service{log: process.NewTail(testbed.LogTail)}
	p := task.Service.Program
	p.Stdout, p.Stderr, p.Opens = s.log, s.log, opens
	if s.Process, err = m.Launch(group, p); err != nil {
		return nil, err
	}
	readyTimeout := min(task.Timeout, 5*time.Minute)
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for {
		output, readyErr := m.Run(ctx, task.Service.Ready)
		if err := s.died(group); err != nil || readyErr == nil {
			return s, err
		}
		select {
		case <-ctx.Done():
			return nil, &record.Fault{Kind: record.TimedOut, Reason: fmt.Sprintf("the service was not ready within %v", readyTimeout), Log: s.log.String() + output}
		case <-time.After(readyPause):
		}
	}
}

// died is nil while the service runs, and for no service.
func (s *service) died(group *actuator.Cgroup) error {
	if s == nil {
		return nil
	}
	select {
	case <-s.Exited():
	default:
		return nil
	}
	reason := "the service ended before its trial; it must stay in the foreground"
	if exit := s.Wait(); exit.Err != nil {
		reason = fmt.Sprintf("the service died (%v)", exit.Err)
	}
	fault := death(group, "the service", reason)
	fault.Log = s.log.String()
	return fault
}
