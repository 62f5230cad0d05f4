package trial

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
func (c command) startService(ctx context.Context, group *actuator.Cgroup, opens *process.Opens, result *Result, dir string) (_ *service, err error) {
	wanted := c.experiment.Command
	s := &service{log: process.NewTail(testbed.LogTail)}
	p := c.program(wanted.Service.Run, result, dir)
	p.Stdout, p.Stderr, p.Opens = s.log, s.log, opens
	if s.Process, err = c.machine.Launch(group, p); err != nil {
		return nil, err
	}
	patience := min(wanted.Timeout, 5*time.Minute)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		output, readyErr := c.machine.Run(ctx, c.program(wanted.Service.Ready, result, dir))
		if err := s.died(group); err != nil || readyErr == nil {
			return s, err
		}
		select {
		case <-ctx.Done():
			return nil, &record.Fault{Kind: record.TimedOut, Reason: fmt.Sprintf("the service was not ready within %v", patience), Log: s.log.String() + output}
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
