package trial

import (
	"context"
	"errors"
	"fmt"
	"time"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
)

// Rates for estimates, on the cautious side of a small cloud machine's.
const (
	loadTimePerWarehouse                    = 5 * time.Second
	restoreRate          quantity.Bandwidth = 400 << 20
	serverStart                             = 300 * time.Millisecond
)

// localServer is a private server in a cgroup of this machine.
type localServer struct {
	*Bench
	server   testbed.Server
	snapshot *testbed.Snapshot
}

func (l *localServer) check(ctx context.Context) (_ Needs, err error) {
	e := l.experiment
	if l.server, err = l.machine.FindServer(ctx, e.Testbed.Server); err != nil {
		return Needs{}, err
	}
	var variables []map[string]dataset.Value
	for _, config := range levelByLevel(e.Space) {
		variables = append(variables, e.Variables(config))
		switch pool := experiment.Size(config, dataset.BufferPool); {
		case pool > 0 && pool < l.server.MinPool():
			return Needs{}, fmt.Errorf("buffer_pool %v is below this server's minimum of %v; raise that level", pool, l.server.MinPool())
		case pool > l.host.Memory:
			return Needs{}, fmt.Errorf("buffer_pool %v is more than this host's %v of memory; lower that level", pool, l.host.Memory)
		}
	}
	if err := l.machine.CheckVariables(ctx, l.server, variables); err != nil {
		return Needs{}, err
	}
	l.snapshot = l.machine.Snapshot(l.server, e.TPCC.Warehouses, e.Testbed.Settings)
	size := l.snapshot.Size()
	needs := Needs{Server: l.server.String(), Disk: size, Trial: time.Duration(float64(size)/float64(restoreRate)*float64(time.Second)) + serverStart}
	if !l.loaded() {
		needs.Disk, needs.Setup = 2*size, time.Duration(1+e.TPCC.Warehouses)*loadTimePerWarehouse
	}
	return needs, nil
}

func (l *localServer) loaded() bool                   { return l.snapshot.Exists() }
func (l *localServer) load(ctx context.Context) error { return l.snapshot.Load(ctx) }
func (l *localServer) name(*testbed.Client) string    { return l.server.String() }

func (l *localServer) with(ctx context.Context, config dataset.Config, settings testbed.Settings, use func(rig, *testbed.Client) error) (err error) {
	group, err := l.machine.Group("server")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, group.Remove()) }()
	limited := rig{{actuated: group, limits: experiment.Limits(config)}}
	if err := limited.lift(); err != nil {
		return err
	}
	server, err := l.snapshot.Start(ctx, group, settings)
	if server == nil {
		return err
	}
	defer server.Close()
	if err == nil {
		err = use(limited, server.Client)
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	return diagnose(err, group, server)
}

// diagnose finds whether the server is behind an error, and attaches its log.
func diagnose(err error, group *actuator.Cgroup, server *testbed.Instance) *record.Fault {
	fault := record.AsFault(err)
	if fault.Measured() {
		return fault
	}
	// A dying server drops its connections a while before it exits.
	const dying = 2 * time.Second
	select {
	case <-server.Exited():
		if exit := server.Wait(); server.Variables != nil {
			fault.Reason = fmt.Sprintf("the server died (%v)", exit.Err)
		}
		fault = death(group, "the server", fault.Reason)
	case <-time.After(dying):
	}
	fault.Log = server.Log()
	return fault
}

// death is the fault of a program that should have stayed, unless its memory limit explains it better.
func death(group *actuator.Cgroup, who, reason string) *record.Fault {
	if usage, err := group.Usage(); err == nil && usage.OOMKills > 0 {
		return &record.Fault{Kind: record.OutOfMemory, Reason: who + " was killed for using more than its memory limit"}
	}
	return &record.Fault{Kind: record.Crashed, Reason: reason}
}
