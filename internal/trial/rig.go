package trial

import (
	"slices"

	"harness/internal/actuator"
	"harness/internal/collector"
	"harness/internal/experiment"
	"harness/internal/quantity"
)

// actuated is a cgroup or a domain.
type actuated interface {
	Apply(actuator.Limits) error
	Verify(actuator.Limits) error
	Usage() (actuator.Usage, error)
}

// A part is one cgroup or domain, with what a configuration asks of it.
type part struct {
	actuated
	// domain is zero for a cgroup.
	domain experiment.Domain
	limits actuator.Limits
	// first and last are its counters at the two ends of the window.
	first, last actuator.Usage
}

// A rig is all that a trial limits. The workload runs in its first part.
type rig []*part

// standing is the limits that hold from a program's start. The others are
// lifted while it starts and stops, but memory cannot be taken back once used.
func standing(limits actuator.Limits) actuator.Limits {
	return actuator.Limits{Memory: limits.Memory, CPUSet: limits.CPUSet, VCPUs: limits.VCPUs}
}

func (r rig) each(do func(*part) error) error {
	for _, p := range r {
		if err := do(p); err != nil {
			return p.domain.Explain(err)
		}
	}
	return nil
}

func (r rig) limit() error  { return r.each(func(p *part) error { return p.Apply(p.limits) }) }
func (r rig) lift() error   { return r.each(func(p *part) error { return p.Apply(standing(p.limits)) }) }
func (r rig) verify() error { return r.each(func(p *part) error { return p.Verify(p.limits) }) }

func (r rig) usage() (actuator.Usage, error) { return r.sum(func(*part, actuator.Usage) {}) }

func (r rig) sum(note func(*part, actuator.Usage)) (total actuator.Usage, err error) {
	err = r.each(func(p *part) error {
		usage, err := p.Usage()
		note(p, usage)
		total = total.Plus(usage)
		return err
	})
	return total, err
}

// trace opens a window on the parts together, and keeps each one's own counters for the proof.
func (r rig) trace() *collector.Collector {
	opened := false
	return collector.Start(func() (actuator.Usage, error) {
		defer func() { opened = true }()
		return r.sum(func(p *part, usage actuator.Usage) {
			if p.last = usage; !opened {
				p.first = usage
			}
		})
	})
}

// storage is the limits of the last part that has any on its disk.
func (r rig) storage() (limits actuator.Limits) {
	for _, p := range r {
		if p.limits.LimitsDisk() {
			limits = p.limits
		}
	}
	return limits
}

// storesElsewhere says that the workload's files are another part's, which wrote more in the window than its own did.
func (r rig) storesElsewhere() bool {
	written := func(p *part) quantity.Bytes { return p.last.Written - p.first.Written }
	return slices.ContainsFunc(r[1:], func(p *part) bool { return written(p) > written(r[0]) })
}

// promised is the CPU that the parts may use together, on a host of so many cores.
func (r rig) promised(cores int) (total quantity.Cores) {
	for _, p := range r {
		own := quantity.Cores(cores)
		for _, bound := range []quantity.Cores{p.limits.CPU, quantity.Cores(p.limits.VCPUs), quantity.Cores(len(p.limits.CPUSet.CPUs()))} {
			if bound > 0 {
				own = min(own, bound)
			}
		}
		total += own
	}
	return min(total, quantity.Cores(cores))
}
