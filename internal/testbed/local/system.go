package local

import (
	"context"
	"errors"
	"fmt"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/process"
	"harness/internal/testbed"
)

// A system is one cgroup, with a server or a task in it.
type system struct {
	*localTestbed
	request testbed.Request
	group   *actuator.Cgroup
	limits  actuator.Limits
	// instance is nil without a database, and execution until a task is staged.
	instance  *instance
	execution *execution
	opened    []process.OpenedFile
}

func (t *localTestbed) Start(ctx context.Context, request testbed.Request) (testbed.System, error) {
	role := "workload"
	if request.Database != nil {
		role = "server"
	}
	group, err := t.Machine.Group(role)
	if err != nil {
		return nil, err
	}
	s := &system{localTestbed: t, request: request, group: group, limits: testbed.Limits(request.Config)}
	if err := s.start(ctx); err != nil {
		return nil, s.Close(ctx, err)
	}
	return s, nil
}

// start restores any database. Its server needs no clean shutdown, as its data is discarded.
func (s *system) start(ctx context.Context) error {
	database := s.request.Database
	if err := s.group.Apply(testbed.Standing(s.limits)); err != nil || database == nil {
		return err
	}
	dataDir, err := s.Machine.Restore(ctx, string(s.snapshot(*database)), databaseWorkspace)
	if err != nil {
		return fmt.Errorf("cannot restore the database: %w", err)
	}
	settings := database.Settings
	if s.request.Lasting {
		// Not every server can allow more connections once it runs.
		for _, later := range s.demand.Databases {
			settings.Connections = max(settings.Connections, later.Settings.Connections)
		}
	}
	s.instance, err = startInstance(ctx, s.Machine, s.group, s.servers[database.Server], dataDir, settings)
	return err
}

func (s *system) Reconfigure(request testbed.Request) error {
	if s.instance == nil || !s.request.Lasting || dataset.NeedsRestart(s.request.Config, request.Config) {
		return testbed.ErrNeedsRestart
	}
	s.request, s.limits = request, testbed.Limits(request.Config)
	return s.group.Apply(testbed.Standing(s.limits))
}

func (s *system) Actuators() []testbed.Actuator {
	return []testbed.Actuator{{Limiter: s.group, Limits: s.limits}}
}

func (s *system) Server() engine.Server {
	if s.instance == nil {
		return nil
	}
	return s.instance.server
}

func (s *system) Dir() string                  { return s.request.Dir }
func (s *system) Opened() []process.OpenedFile { return s.opened }

func (s *system) Close(ctx context.Context, cause error) error {
	if s.instance != nil {
		if cause != nil && ctx.Err() == nil {
			cause = s.instance.diagnose(cause, s.group)
		}
		s.instance.close()
	}
	cause = errors.Join(cause, s.group.Remove())
	if s.execution != nil {
		return s.execution.close(cause)
	}
	return cause
}
