// Package actuator applies, reads back, meters and lifts resource limits on
// cgroups, as its subpackage virt does on domains. Of the project it imports only quantity.
package actuator

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"harness/internal/quantity"
)

// CPUPeriod is the span over which the kernel enforces a CPU quota.
const CPUPeriod = 100 * time.Millisecond

// MinCPU is the kernel's smallest quota, a millisecond a period.
const MinCPU quantity.Cores = 0.01

// Limits holds every limit; zero means unlimited.
type Limits struct {
	CPU         quantity.Cores
	Read, Write quantity.Bandwidth
	// IOPS caps reads and writes each.
	IOPS int64
	// Quantum is how long the disk is the group's in each DiskRound. It goes with no other limit on IO.
	Quantum time.Duration
	// Memory caps memory and swap together.
	Memory quantity.Bytes
	CPUSet CPUSet
	// VCPUs is set for a domain only.
	VCPUs int
}

// LimitsDisk says whether any limit needs a disk that can be throttled.
func (l Limits) LimitsDisk() bool { return l.Read > 0 || l.Write > 0 || l.IOPS > 0 || l.Quantum > 0 }

// QuotaMicroseconds is the CPU time allowed in each CPUPeriod.
func (l Limits) QuotaMicroseconds() int64 {
	return int64(math.Round(float64(l.CPU) * float64(CPUPeriod.Microseconds())))
}

// inKernelUnits rounds as the kernel does: to microseconds and down to pages.
func (l Limits) inKernelUnits() Limits {
	l.CPU = quantity.Cores(float64(l.QuotaMicroseconds()) / float64(CPUPeriod.Microseconds()))
	l.Memory -= l.Memory % quantity.Bytes(os.Getpagesize())
	return l
}

func (l Limits) String() string {
	var parts []string
	add := func(set bool, text string) {
		if set {
			parts = append(parts, text)
		}
	}
	add(l.CPU > 0, "cpu "+l.CPU.String())
	add(l.Read > 0, "reads "+l.Read.String())
	add(l.Write > 0, "writes "+l.Write.String())
	add(l.IOPS > 0, fmt.Sprint("iops ", l.IOPS))
	add(l.Quantum > 0, "disk quantum "+l.Quantum.String())
	add(l.Memory > 0, "memory "+l.Memory.String())
	add(l.CPUSet != "", "cpuset "+string(l.CPUSet))
	add(l.VCPUs > 0, fmt.Sprint("vcpus ", l.VCPUs))
	add(len(parts) == 0, "no limit")
	return strings.Join(parts, ", ")
}

// CPUSet is a list of processors in the kernel's own spelling, such as 0-3,8.
type CPUSet string

// ParseCPUSet reads a list, and respells it as the kernel would.
func ParseCPUSet(text string) (CPUSet, error) {
	cpus := CPUSet(text).CPUs()
	if cpus == nil {
		return "", fmt.Errorf(`%q is not a list of processors; write it like 0 or "0-3,8"`, text)
	}
	var ranges []string
	for start := 0; start < len(cpus); {
		end := start
		for end+1 < len(cpus) && cpus[end+1] == cpus[end]+1 {
			end++
		}
		span := strconv.Itoa(cpus[start])
		if end > start {
			span += "-" + strconv.Itoa(cpus[end])
		}
		ranges, start = append(ranges, span), end+1
	}
	return CPUSet(strings.Join(ranges, ",")), nil
}

// CPUs lists the processors in order, or is nil if the set is malformed.
func (s CPUSet) CPUs() []int {
	var cpus []int
	for span := range strings.SplitSeq(string(s), ",") {
		first, last, isRange := strings.Cut(strings.TrimSpace(span), "-")
		if !isRange {
			last = first
		}
		// Linux supports at most 2^13 processors.
		low, lowErr := strconv.ParseUint(first, 10, 13)
		high, highErr := strconv.ParseUint(last, 10, 13)
		if lowErr != nil || highErr != nil || low > high {
			return nil
		}
		for cpu := low; cpu <= high; cpu++ {
			cpus = append(cpus, int(cpu))
		}
	}
	slices.Sort(cpus)
	return slices.Compact(cpus)
}

// Usage is the kernel's counters for a group since it was made.
type Usage struct {
	CPU               time.Duration
	Read, Written     quantity.Bytes
	ReadOps, WriteOps int64
	OOMKills          int64
	// Memory is the present use, page cache included. PeakMemory is its highest.
	Memory, PeakMemory quantity.Bytes
	// Cache is the part of Memory that is page cache. It leaves out shared memory, which some servers keep their pool in.
	Cache quantity.Bytes
	// Dirty is the part of Cache that has yet to be written.
	Dirty quantity.Bytes
	Turns Turns
}

// Plus is the use of two groups together. Turns are only ever one group's.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		u.CPU + v.CPU, u.Read + v.Read, u.Written + v.Written, u.ReadOps + v.ReadOps, u.WriteOps + v.WriteOps,
		u.OOMKills + v.OOMKills, u.Memory + v.Memory, u.PeakMemory + v.PeakMemory, u.Cache + v.Cache, u.Dirty + v.Dirty, Turns{},
	}
}
