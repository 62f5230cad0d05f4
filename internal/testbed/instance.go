package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"harness/internal/actuator"
	"harness/internal/process"
	"harness/internal/record"
)

const startTimeout = 2 * time.Minute

// Instance is a server running on this machine, which ends with its cgroup.
type Instance struct {
	*process.Process
	*Client
	log *process.Tail
	dir *os.File
}

// start returns once the server answers. Even with an error it may return an
// instance, for its log; the caller must Close any that it gets.
func (m *Machine) start(ctx context.Context, group *actuator.Cgroup, server Server, dataDir string, settings Settings) (*Instance, error) {
	temporary, err := m.Workspace("tmp")
	if err != nil {
		return nil, err
	}
	i := &Instance{log: process.NewTail(LogTail)}
	if i.dir, err = os.Open(dataDir); err != nil {
		return nil, err
	}
	config := mysql.NewConfig()
	config.User, config.Net, config.Addr = "root", "unix", fmt.Sprintf("/proc/self/fd/%d/%s", i.dir.Fd(), socketName)
	if i.Client, err = newClient(config); err != nil {
		i.dir.Close()
		return nil, err
	}
	if i.Process, err = m.Launch(group, Program{Args: server.args(dataDir, settings), Dir: temporary, Stdout: i.log, Stderr: i.log}); err != nil {
		i.Close()
		return nil, err
	}
	return i, i.awaitAnswer(ctx)
}

func (i *Instance) awaitAnswer(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("%w: it did not start within %v", record.ErrHung, startTimeout))
	defer cancel()
	for {
		if i.readVariables(ctx) == nil {
			return nil
		}
		select {
		case <-i.Exited():
			i.Wait()
			return errors.New("the server did not start: " + firstError(i.Log()))
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func firstError(log string) string {
	for line := range strings.Lines(log) {
		if _, message, found := strings.Cut(line, "[ERROR] "); found {
			return strings.TrimSpace(message)
		}
	}
	return strings.TrimSpace(log)
}

// Log is the end of what the server has printed.
func (i *Instance) Log() string { return i.log.String() }

// Close releases the connections to the server, and leaves it running.
func (i *Instance) Close() {
	i.Client.Close()
	i.dir.Close()
}
