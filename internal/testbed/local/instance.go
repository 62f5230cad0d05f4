package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"harness/internal/actuator"
	"harness/internal/engine"
	"harness/internal/process"
	"harness/internal/record"
	"harness/internal/testbed"
)

// An instance is a server running on this machine, which ends with its cgroup.
type instance struct {
	*process.Process
	server engine.Server
	log    *process.Tail
	// dir gives the server's socket a path that is short enough.
	dir      *os.File
	answered bool
	// evictor is nil unless the server needs one.
	evictor *evictor
}

// startInstance returns once the server answers. Even with an error it may
// return an instance, for its log; the caller must close any that it gets.
func startInstance(ctx context.Context, m *testbed.Machine, group *actuator.Cgroup, p engine.Program, dataDir string, settings engine.Settings) (*instance, error) {
	temporary, err := m.Workspace("tmp")
	if err != nil {
		return nil, err
	}
	i := &instance{log: process.NewTail(testbed.LogTail)}
	if i.dir, err = os.Open(dataDir); err != nil {
		return nil, err
	}
	if i.server, err = p.Engine.OnSocket(fmt.Sprintf("/proc/self/fd/%d", i.dir.Fd())); err != nil {
		i.dir.Close()
		return nil, err
	}
	command := p.Engine.Command(p, dataDir, settings)
	if command.Uncached != "" {
		i.evictor, err = startEvictor(filepath.Join(dataDir, command.Uncached))
	}
	if err == nil {
		i.Process, err = m.Launch(group, testbed.Program{Args: command.Args, Dir: temporary, Stdout: i.log, Stderr: i.log, OwnIPC: command.SharesMemory})
	}
	if err != nil {
		i.close()
		return nil, err
	}
	return i, i.awaitAnswer(ctx, p.Engine)
}

func (i *instance) awaitAnswer(ctx context.Context, e engine.Engine) error {
	ctx, cancel := context.WithTimeoutCause(ctx, testbed.StartTimeout, fmt.Errorf("%w: it did not start within %v", record.ErrHung, testbed.StartTimeout))
	defer cancel()
	for i.server.Refresh(ctx) != nil {
		select {
		case <-i.Exited():
			i.Wait()
			return errors.New("the server did not start: " + e.Complaint(i.log.String()))
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(5 * time.Millisecond):
		}
	}
	i.answered = true
	return nil
}

// close leaves the server running.
func (i *instance) close() {
	if i.evictor != nil {
		i.evictor.stop()
	}
	i.server.Close()
	i.dir.Close()
}

// diagnose finds whether the server is behind an error, and attaches its log.
func (i *instance) diagnose(err error, group *actuator.Cgroup) *record.Fault {
	fault := record.AsFault(err)
	if fault.Measured() {
		return fault
	}
	// A dying server drops its connections a while before it exits.
	const dying = 2 * time.Second
	select {
	case <-i.Exited():
		exit := i.Wait()
		if i.answered {
			fault.Reason = fmt.Sprintf("the server died (%v)", exit.Err)
		}
		fault = death(group, "the server", fault.Reason)
	case <-time.After(dying):
		// A server of many processes outlives the one that the kernel killed.
		if killed := death(group, "the server", ""); killed.Kind == record.OutOfMemory {
			fault = killed
		}
	}
	fault.Log = i.log.String()
	return fault
}

// death is the fault of a program that should have stayed, unless its memory limit explains it better.
func death(group *actuator.Cgroup, who, reason string) *record.Fault {
	if usage, err := group.Usage(); err == nil && usage.OOMKills > 0 {
		return &record.Fault{Kind: record.OutOfMemory, Reason: who + " was killed for using more than its memory limit"}
	}
	return &record.Fault{Kind: record.Crashed, Reason: reason}
}
