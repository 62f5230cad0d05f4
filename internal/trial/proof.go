package trial

import (
	"fmt"
	"time"

	"harness/internal/actuator"
	"harness/internal/collector"
	"harness/internal/experiment"
	"harness/internal/quantity"
	"harness/internal/record"
)

const (
	// overshoot is how far past a limit its counter may honestly read.
	overshoot = 0.1
	// The kernel grants a limit in slices, and a window may hold part of two more than its share.
	sliceSlack = 2 * actuator.CPUPeriod
	// IO is counted when it is queued, so the counters may lead the throttle by a full queue.
	queuedBytes = 4 * quantity.MiB
	queuedOps   = 256
	// binding is the share of a limit from which it is taken to hold a run back.
	binding = 0.85
)

func invalid(reason string) error { return &record.Fault{Kind: record.Invalid, Reason: reason} }

// A gauge is one limit beside the use of it, both as amounts a second.
type gauge struct {
	resource    record.Bottleneck
	used, limit float64
	// slack is an amount that may be counted beyond the limit in any one window.
	slack float64
}

func gauges(limits actuator.Limits, use collector.Use) []gauge {
	return []gauge{
		{experiment.CPU, float64(use.CPU), float64(limits.CPU), 0},
		{experiment.CPUSet, float64(use.CPU), float64(len(limits.CPUSet.CPUs())), 0},
		{experiment.IORead, float64(use.Read), float64(limits.Read), float64(queuedBytes)},
		{experiment.IOWrite, float64(use.Write), float64(limits.Write), float64(queuedBytes)},
		{experiment.IOPS, max(use.ReadIOPS, use.WriteIOPS), float64(limits.IOPS), queuedOps},
	}
}

// exceeded compares the kernel's counters with each limit.
func exceeded(limits actuator.Limits, use collector.Use) error {
	for _, g := range gauges(limits, use) {
		allowed := g.limit*(1+overshoot)*(use.Span+sliceSlack).Seconds() + g.slack
		if g.limit > 0 && g.used*use.Span.Seconds() > allowed {
			return invalid(fmt.Sprintf("the %s limit did not hold: the kernel counted %.0f%% of it", g.resource, 100*g.used/g.limit))
		}
	}
	return nil
}

// escapedWrites finds a program that left its writes in the page cache, where no throttle slowed it.
func escapedWrites(writer string, dirtied quantity.Bytes, limits actuator.Limits, trace collector.Trace) error {
	written := trace.Last.Written - trace.First.Written
	allowed := quantity.Bytes((1 + overshoot) * float64(limits.Write) * (trace.Mean.Span + sliceSlack).Seconds())
	unseen := float64(dirtied) > (1+overshoot)*float64(written)+float64(quantity.MiB)
	if unseen && (limits.Write > 0 && dirtied > allowed || limits.IOPS > 0 && dirtied > written+queuedBytes) {
		return invalid(fmt.Sprintf("%s wrote %v but only %v passed the throttle; have it use direct IO, or fsync what it writes", writer, dirtied, written))
	}
	return nil
}

// saturatedHost is the busy share from which a host has no CPU to spare.
const saturatedHost quantity.Fraction = 0.9

// bottleneck names the limit that was most nearly used up.
func bottleneck(limits actuator.Limits, use collector.Use) record.Bottleneck {
	found, fullest := record.NoBottleneck, binding
	for _, g := range gauges(limits, use) {
		if g.limit > 0 && g.used/g.limit > fullest {
			found, fullest = g.resource, g.used/g.limit
		}
	}
	switch {
	case found != record.NoBottleneck:
		return found
	case limits.Read > 0 && limits.Write > 0 && float64(use.Read)/float64(limits.Read)+float64(use.Write)/float64(limits.Write) > binding:
		// A pool that must write a page out to read one in waits on the two limits in turn.
		return experiment.IO
	case use.HostCPU >= saturatedHost:
		return record.HostCPU
	case limits.Memory > 0 && float64(use.Memory) > 0.95*float64(limits.Memory):
		return experiment.Memory
	}
	return record.NoBottleneck
}

// contention warns when the CPU that others left was less than the run was promised.
func contention(limits actuator.Limits, use collector.Use, cores int) []record.Warning {
	promised := quantity.Cores(cores)
	if set := limits.CPUSet.CPUs(); set != nil {
		promised = quantity.Cores(len(set))
	}
	if limits.CPU > 0 {
		promised = min(promised, limits.CPU)
	}
	left := quantity.Cores(cores) - use.HarnessCPU - use.OtherCPU
	// The host counts CPU in ticks, too coarse for a short window.
	if use.Span < time.Second || left >= binding*promised || use.CPU < left/2 {
		return nil
	}
	return []record.Warning{{Kind: record.Contended, Message: fmt.Sprintf(
		"%.2f cores were promised, but the driver took %.2f and other processes %.2f of the host's %d",
		promised, use.HarnessCPU, use.OtherCPU, cores)}}
}

// judge records a window's use, and returns a fault unless the limits held through it.
func (r *Result) judge(group *actuator.Cgroup, limits actuator.Limits, trace collector.Trace, cores int) error {
	r.Use, r.Trace = trace.Mean, trace.Points
	r.Bottleneck = bottleneck(limits, r.Use)
	r.Warnings = append(r.Warnings, contention(limits, r.Use, cores)...)
	if err := group.Verify(limits); err != nil {
		return invalid("the limits changed during the run: " + err.Error())
	}
	return exceeded(limits, r.Use)
}
