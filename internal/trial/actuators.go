package trial

import (
	"slices"

	"harness/internal/actuator"
	"harness/internal/collector"
	"harness/internal/quantity"
	"harness/internal/testbed"
)

// A tracedActuator has its counters at the two ends of the window.
type tracedActuator struct {
	testbed.Actuator
	first, last actuator.Usage
}

// actuators is all that a trial limits. The workload runs in the first.
type actuators []*tracedActuator

func newActuators(of []testbed.Actuator) (all actuators) {
	for _, a := range of {
		all = append(all, &tracedActuator{Actuator: a})
	}
	return all
}

func (all actuators) each(do func(*tracedActuator) error) error {
	for _, a := range all {
		if err := do(a); err != nil {
			return a.Domain.Explain(err)
		}
	}
	return nil
}

func (all actuators) limit() error {
	return all.each(func(a *tracedActuator) error { return a.Apply(a.Limits) })
}
func (all actuators) lift() error {
	return all.each(func(a *tracedActuator) error { return a.Apply(testbed.Standing(a.Limits)) })
}
func (all actuators) verify() error {
	return all.each(func(a *tracedActuator) error { return a.Verify(a.Limits) })
}

func (all actuators) usage() (actuator.Usage, error) {
	return all.sum(func(*tracedActuator, actuator.Usage) {})
}

func (all actuators) sum(note func(*tracedActuator, actuator.Usage)) (total actuator.Usage, err error) {
	err = all.each(func(a *tracedActuator) error {
		usage, err := a.Usage()
		note(a, usage)
		total = total.Plus(usage)
		return err
	})
	return total, err
}

// trace opens a window on the actuators together, and keeps each one's own counters for the proof.
func (all actuators) trace() *collector.Collector {
	opened := false
	return collector.Start(func() (actuator.Usage, error) {
		defer func() { opened = true }()
		return all.sum(func(a *tracedActuator, usage actuator.Usage) {
			a.last = usage
			if !opened {
				a.first = usage
			}
		})
	})
}

// storage is the limits of the last actuator that has any on its disk.
func (all actuators) storage() (limits actuator.Limits) {
	for _, a := range all {
		if a.Limits.LimitsDisk() {
			limits = a.Limits
		}
	}
	return limits
}

// storesElsewhere says that the workload's files are another actuator's, which wrote more in the window than its own did.
func (all actuators) storesElsewhere() bool {
	written := func(a *tracedActuator) quantity.Bytes { return a.last.Written - a.first.Written }
	return slices.ContainsFunc(all[1:], func(a *tracedActuator) bool { return written(a) > written(all[0]) })
}

// promised is the CPU that the actuators may use together, on a host of so many cores.
func (all actuators) promised(cores int) (total quantity.Cores) {
	for _, a := range all {
		own := quantity.Cores(cores)
		for _, bound := range []quantity.Cores{a.Limits.CPU, quantity.Cores(a.Limits.VCPUs), quantity.Cores(len(a.Limits.CPUSet.CPUs()))} {
			if bound > 0 {
				own = min(own, bound)
			}
		}
		total += own
	}
	return min(total, quantity.Cores(cores))
}
