package trial

import (
	"cmp"
	"fmt"
	"time"

	"harness/internal/actuator"
	"harness/internal/collector"
	"harness/internal/dataset"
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

// A gauge is one limit beside the use of it, both as amounts a second.
type gauge struct {
	resource    record.Bottleneck
	used, limit float64
	// slack is an amount that may be counted beyond the limit in any one window.
	slack float64
}

func gauges(limits actuator.Limits, use record.Use) []gauge {
	return []gauge{
		{dataset.CPU, float64(use.CPU), float64(limits.CPU), 0},
		{dataset.CPUSet, float64(use.CPU), float64(len(limits.CPUSet.CPUs())), 0},
		// QEMU's own threads come on top of a guest's vCPUs.
		{dataset.VCPUs, min(float64(use.CPU), float64(limits.VCPUs)), float64(limits.VCPUs), 0},
		{dataset.IORead, float64(use.Read), float64(limits.Read), float64(queuedBytes)},
		{dataset.IOWrite, float64(use.Write), float64(limits.Write), float64(queuedBytes)},
		{dataset.IOPS, max(use.ReadIOPS, use.WriteIOPS), float64(limits.IOPS), queuedOps},
	}
}

// exceeded compares the kernel's counters with each limit.
func exceeded(prefix string, limits actuator.Limits, use record.Use) error {
	for _, g := range gauges(limits, use) {
		allowed := g.limit*(1+overshoot)*(use.Span+sliceSlack).Seconds() + g.slack
		if g.limit > 0 && g.used*use.Span.Seconds() > allowed {
			return record.Invalidate(fmt.Sprintf("the %s%s limit did not hold: the host counted %.0f%% of it", prefix, g.resource, 100*g.used/g.limit))
		}
	}
	return nil
}

// outran warns of a run that ended on the kernel's first grants, and so went faster than its limit allows.
func outran(prefix string, limits actuator.Limits, use record.Use) []record.Warning {
	for _, g := range gauges(limits, use) {
		if g.limit > 0 && g.used > (1+overshoot)*g.limit && overshoot*use.Span.Seconds() < sliceSlack.Seconds() {
			return []record.Warning{{Kind: record.Brief, Message: fmt.Sprintf(
				"the run was too short for the %s%s limit to bind: the host counted %.0f%% of it", prefix, g.resource, 100*g.used/g.limit)}}
		}
	}
	return nil
}

// escapedWrites finds a program that left its writes in the page cache, where no throttle slowed it.
// It outranks an exceeded limit: a guest's writeback comes in requests so large that one overshoots a short window.
func escapedWrites(writer string, dirtied quantity.Bytes, limits actuator.Limits, trace collector.Trace) error {
	written := trace.Last.Written - trace.First.Written
	allowed := quantity.Bytes((1 + overshoot) * float64(limits.Write) * (trace.Mean.Span + sliceSlack).Seconds())
	unseen := float64(dirtied) > (1+overshoot)*float64(written)+float64(quantity.MiB)
	if unseen && (limits.Write > 0 && dirtied > allowed || (limits.IOPS > 0 || limits.Quantum > 0) && dirtied > written+queuedBytes) {
		return record.Invalidate(fmt.Sprintf("%s wrote %v but only %v passed the throttle; have it use direct IO, or fsync what it writes", writer, dirtied, written))
	}
	return nil
}

// saturatedHost is the busy share from which a host has no CPU to spare.
const saturatedHost quantity.Fraction = 0.9

// wantsCPU says whether a run used enough CPU for a busy host to have slowed it. One that mostly waited did not.
// The host counts CPU in ticks, too coarse for a short window.
func wantsCPU(use record.Use, allowed quantity.Cores) bool {
	const leastShare = 0.1
	return use.Span >= time.Second && use.CPU >= leastShare*min(1, allowed)
}

// bottleneck names the limit that was most nearly used up.
func bottleneck(limits actuator.Limits, use record.Use) record.Bottleneck {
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
		return dataset.IO
	case use.HostCPU >= saturatedHost && wantsCPU(use, cmp.Or(limits.CPU, 1)):
		return record.HostCPU
	case limits.VCPUs == 0 && limits.Memory > 0 && float64(use.Memory) > 0.95*float64(limits.Memory):
		// A domain's memory is QEMU's, and says nothing of pressure in the guest.
		return dataset.Memory
	}
	return record.NoBottleneck
}

// fullest is the greatest share of any limit that a run used.
func (all actuators) fullest(run record.Run) (share float64) {
	for _, a := range all {
		use, own := run.Domains[string(a.Domain)]
		if !own {
			use = run.Use
		}
		for _, g := range gauges(a.Limits, use) {
			if g.limit > 0 {
				share = max(share, g.used/g.limit)
			}
		}
	}
	return share
}

// contention warns when the CPU that others left was less than the run could use.
func contention(promised quantity.Cores, use record.Use, cores int) []record.Warning {
	left := quantity.Cores(cores) - use.HarnessCPU - use.OtherCPU
	if !wantsCPU(use, promised) || left >= binding*promised || use.CPU < left/2 {
		return nil
	}
	return []record.Warning{{Kind: record.Contended, Message: fmt.Sprintf(
		"the run could use %.2f cores, but the driver took %.2f and other processes %.2f of the host's %d",
		promised, use.HarnessCPU, use.OtherCPU, cores)}}
}

// changed is the fault of limits that did not read back.
func changed(during string, err error) error {
	return record.Invalidate(fmt.Sprintf("the limits changed during %s: %v", during, err))
}

// judge records a window's use, and returns a fault unless the limits held through it.
func (r *Result) judge(limited actuators, trace collector.Trace, cores int) error {
	r.Use, r.Trace, r.Bottleneck = trace.Mean, trace.Points, record.NoBottleneck
	r.Warnings = append(r.Warnings, contention(limited.promised(cores), r.Use, cores)...)
	var proof error
	for _, a := range limited {
		use, prefix := r.Use, a.Domain.Prefix()
		if prefix != "" {
			if r.Domains == nil {
				r.Domains = map[string]record.Use{}
			}
			use = collector.WithGroup(use, a.first, a.last)
			r.Domains[string(a.Domain)] = use
		}
		found := bottleneck(a.Limits, use)
		if (found == record.NoBottleneck || found == record.HostCPU) && awaitsTurns(a.turns()) {
			found = dataset.DiskQuantum
		}
		switch {
		case r.Bottleneck != record.NoBottleneck && r.Bottleneck != record.HostCPU, found == record.NoBottleneck:
		case found == record.HostCPU:
			r.Bottleneck = found
		default:
			r.Bottleneck = record.Bottleneck(prefix) + found
		}
		r.Warnings = append(r.Warnings, outran(prefix, a.Limits, use)...)
		r.Warnings = append(r.Warnings, tooFewTurns(a.Limits.Quantum, a.turns())...)
		proof = cmp.Or(proof, exceeded(prefix, a.Limits, use), missedTurns(a.Limits.Quantum, a.turns()))
	}
	if err := limited.verify(); err != nil {
		return changed("the run", err)
	}
	return proof
}
