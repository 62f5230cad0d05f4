// Package local is the testbed of cgroups on the daemon's own machine.
package local

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/parameter"
	"harness/internal/record"
	"harness/internal/section"
	"harness/internal/testbed"
)

// Kind is for the table of kinds.
func Kind() testbed.Kind {
	return testbed.Kind{Name: "local", Examine: examine, Decode: func(n section.Node, common section.Fields, _ record.Defaults) testbed.Spec {
		n.Read(common)
		return Spec{}
	}}
}

// Spec has no keys of its own.
type Spec struct{}

func (Spec) Offer() testbed.Offer {
	limits := testbed.LimitReaders()
	maps.Copy(limits, parameter.BuiltIn(dataset.DiskQuantum))
	return testbed.Offer{
		Limits: limits, ServerParameters: parameter.BuiltIn(dataset.PageCache),
		Services: true, PeakMemory: true, HostPrograms: true, KeepsServers: true,
	}
}

func (Spec) Misplaced(string) error { return nil }

type localTestbed struct {
	testbed.Site
	demand testbed.Demand
	needs  testbed.Needs
	// servers is by the name that the experiment gives.
	servers map[string]engine.Program
	outside outsideData
}

func (Spec) Open(ctx context.Context, site testbed.Site, demand testbed.Demand) (testbed.Testbed, error) {
	t := &localTestbed{Site: site, demand: demand, servers: map[string]engine.Program{}, outside: newOutsideData()}
	if err := t.checkLimits(); err != nil {
		return nil, err
	}
	return t, t.checkServers(ctx)
}

func (t *localTestbed) Needs() testbed.Needs  { return t.needs }
func (t *localTestbed) Label(run *record.Run) { run.Unmetered = t.Machine.DiskErr != nil }

func (*localTestbed) Leave(context.Context) error { return nil }

func (t *localTestbed) Prepare(ctx context.Context, _ *record.Environment, loading func()) error {
	return t.demand.LoadMissing(ctx, t.snapshot, loading, t.load)
}

// checkLimits sets each limit of the space on an empty cgroup, and reads it back.
func (t *localTestbed) checkLimits() (err error) {
	group, err := t.Machine.Group("check")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, group.Remove()) }()
	ceiling := group.Ceiling()
	for _, p := range t.demand.Space {
		for _, level := range p.Levels {
			if err := t.checkLimit(group, testbed.Limits(dataset.Config{p.Name: level}), ceiling); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *localTestbed) checkLimit(group *actuator.Cgroup, limits, ceiling actuator.Limits) error {
	misfit := t.CheckFits(limits)
	switch {
	case limits == actuator.Limits{}:
		return nil
	case limits.LimitsDisk() && t.Machine.DiskErr != nil:
		return t.Machine.DiskErr
	case misfit != nil:
		return misfit
	case ceiling.CPU > 0 && limits.CPU > ceiling.CPU, ceiling.Memory > 0 && limits.Memory > ceiling.Memory:
		return fmt.Errorf("%v is more than the daemon's own cgroup allows (%v); use a smaller level, or lift that limit", limits, ceiling)
	}
	// A place in the rota may be a running trial's.
	limits.Quantum = 0
	if err := group.Apply(limits); err != nil {
		return fmt.Errorf("%w; use a level that this host allows", err)
	}
	return nil
}
