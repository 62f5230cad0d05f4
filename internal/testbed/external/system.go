package external

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/process"
	"harness/internal/testbed"
)

// A system is the server for as long as it has a configuration's variables, and can be limited.
type system struct {
	*serverTestbed
	request testbed.Request
	server  engine.Foreign
	limiter testbed.Limiter
}

func (t *serverTestbed) Start(ctx context.Context, request testbed.Request) (testbed.System, error) {
	// The last trial's end may have failed to.
	if err := t.journal.putBack(ctx); err != nil {
		return nil, err
	}
	server, err := connect(ctx, t.Engines, t.DSN)
	if err != nil {
		return nil, err
	}
	s := &system{serverTestbed: t, request: request, server: server, limiter: unlimited{}}
	if err := s.start(ctx); err != nil {
		return nil, s.Close(ctx, err)
	}
	return s, nil
}

func (s *system) start(ctx context.Context) (err error) {
	database := s.request.Database
	if s.state == absent {
		if err := s.remake(ctx, s.server, database.Data); err != nil {
			return fmt.Errorf("cannot load the database: %w", err)
		}
	}
	if s.request.Config != nil {
		s.untouched = ""
	}
	if s.journal.Variables, err = s.server.Save(ctx, database.Settings); err != nil {
		return err
	}
	if err := s.journal.save(); err != nil {
		return err
	}
	if err := s.server.Set(ctx, database.Settings); err != nil || !s.Target.given() {
		return err
	}
	return s.borrow(ctx)
}

func (s *system) borrow(ctx context.Context) error {
	found, err := locate(s.Site, s.Target)
	if err != nil {
		return err
	}
	s.journal.Loan = &found.loan
	if err := s.journal.save(); err != nil {
		return err
	}
	borrowed, err := found.loan.Take(found.processes)
	if err != nil {
		return err
	}
	s.limiter = borrowed
	return s.checkSameServer(ctx)
}

// checkSameServer has the server do some work, which must show in the cgroup that will be limited.
func (s *system) checkSameServer(ctx context.Context) error {
	// Listing its variables takes a server several times as long.
	const queries, leastEach = 30, 100 * time.Microsecond
	before, err := s.limiter.Usage()
	for i := 0; i < queries && err == nil; i++ {
		err = s.server.Refresh(ctx)
	}
	after, usageErr := s.limiter.Usage()
	if err := errors.Join(err, usageErr); err != nil || after.CPU-before.CPU >= queries*leastEach {
		return err
	}
	return fmt.Errorf("%v stayed idle while the server of %s worked, so it is another server; check both", s.Target, s.address)
}

// Reconfigure leaves a change of connections to a new system, as they may need a variable.
func (s *system) Reconfigure(request testbed.Request) error {
	more := request.Database.Settings.Connections > s.request.Database.Settings.Connections
	if more || dataset.NeedsRestart(s.request.Config, request.Config) {
		return testbed.ErrNeedsRestart
	}
	s.request = request
	return s.limiter.Apply(actuator.Limits{})
}

func (s *system) Actuators() []testbed.Actuator {
	return []testbed.Actuator{{Limiter: s.limiter, Limits: testbed.Limits(s.request.Config)}}
}

func (s *system) Server() engine.Server        { return asFound{s.server} }
func (s *system) Dir() string                  { return s.request.Dir }
func (s *system) Opened() []process.OpenedFile { return nil }

func (*system) Stage(context.Context, testbed.Task) (testbed.Execution, error) {
	return nil, errors.New("an external testbed runs no program")
}

func (s *system) Close(ctx context.Context, cause error) error {
	s.server.Close()
	return errors.Join(cause, s.journal.putBack(ctx))
}

// unlimited is for a server whose processes are unknown.
type unlimited struct{}

func (unlimited) Apply(actuator.Limits) error    { return nil }
func (unlimited) Verify(actuator.Limits) error   { return nil }
func (unlimited) Usage() (actuator.Usage, error) { return actuator.Usage{}, nil }

// asFound is a server that is measured with the caches that it has, and is not made to flush them.
type asFound struct{ engine.Server }

func (asFound) Caching(engine.Settings) engine.Caching { return engine.Caching{Intended: true} }
func (asFound) Flush(context.Context) error            { return nil }
func (asFound) AgreesWarm() bool                       { return false }

// Variables leaves out those that may hold its owner's secrets.
func (a asFound) Variables() map[string]string {
	shown := maps.Clone(a.Server.Variables())
	maps.DeleteFunc(shown, func(name, value string) bool {
		text := strings.ToLower(name + " " + value)
		return strings.Contains(text, "passw") || strings.Contains(text, "passphrase") || strings.HasSuffix(name, "_auth") ||
			strings.HasSuffix(name, "_command") || strings.HasSuffix(name, "conninfo")
	})
	return shown
}
