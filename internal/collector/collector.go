// Package collector traces the host and a cgroup once a second, in memory, and
// describes the host. Of the project it imports only actuator and quantity.
package collector

import (
	"errors"
	"math"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v3/cpu"
	"github.com/shirou/gopsutil/v3/mem"

	"harness/internal/actuator"
	"harness/internal/quantity"
)

// Interval is the time between the points of a trace.
const Interval = time.Second

// Use is the mean use of resources over a span.
type Use struct {
	Span time.Duration `json:"span_ns"`
	// HostCPU is the busy share of all the host's cores.
	HostCPU    quantity.Fraction `json:"host_cpu"`
	HostMemory quantity.Bytes    `json:"host_memory_bytes"`
	// HarnessCPU is this process's, which holds the driver.
	HarnessCPU quantity.Cores `json:"harness_cores"`
	// OtherCPU went to neither the cgroup nor the harness: to other
	// processes, kernel threads, or the hypervisor's other guests.
	OtherCPU quantity.Cores `json:"other_cores"`

	// The rest is the cgroup's, or the domains'.
	CPU       quantity.Cores     `json:"cores"`
	Read      quantity.Bandwidth `json:"read_bytes_per_s"`
	Write     quantity.Bandwidth `json:"write_bytes_per_s"`
	ReadIOPS  float64            `json:"read_iops"`
	WriteIOPS float64            `json:"write_iops"`
	Memory    quantity.Bytes     `json:"memory_bytes"`
}

// Trace is one window: its means, and a point for each second.
type Trace struct {
	Mean   Use
	Points []Use
	// First and Last are the cgroup's counters at the two ends.
	First, Last actuator.Usage
}

// Meter reads a cgroup's counters.
type Meter func() (actuator.Usage, error)

// A reading is every counter at one moment.
type reading struct {
	at         time.Time
	cores      int
	busy, idle float64 // The host's, in core-seconds.
	hostMemory quantity.Bytes
	harness    time.Duration
	group      actuator.Usage
}

func read(meter Meter) (reading, error) {
	group, groupErr := meter()
	r := reading{at: time.Now(), group: group}
	times, timesErr := cpu.Times(true)
	memory, memoryErr := mem.VirtualMemory()
	var own syscall.Rusage
	if err := errors.Join(groupErr, timesErr, memoryErr, syscall.Getrusage(syscall.RUSAGE_SELF, &own)); err != nil {
		return r, err
	}
	for _, t := range times {
		// Guest time is already inside user time.
		r.busy += t.User + t.Nice + t.System + t.Irq + t.Softirq + t.Steal
		r.idle += t.Idle + t.Iowait
	}
	r.cores = len(times)
	r.hostMemory = quantity.Bytes(memory.Total - memory.Available)
	r.harness = time.Duration(own.Utime.Nano() + own.Stime.Nano())
	return r, nil
}

func (u Use) rate(amount float64) float64 { return math.Round(1e4*amount/u.Span.Seconds()) / 1e4 }

// Of keeps the span and the host's figures, and takes the group's from its counters at the two ends.
func (u Use) Of(first, last actuator.Usage) Use {
	u.CPU = quantity.Cores(u.rate((last.CPU - first.CPU).Seconds()))
	u.Read, u.Write = quantity.Bandwidth(u.rate(float64(last.Read-first.Read))), quantity.Bandwidth(u.rate(float64(last.Written-first.Written)))
	u.ReadIOPS, u.WriteIOPS = u.rate(float64(last.ReadOps-first.ReadOps)), u.rate(float64(last.WriteOps-first.WriteOps))
	u.Memory = last.Memory
	return u
}

// since gives rates over the span from an earlier reading, and levels at its end.
func (r reading) since(earlier reading) Use {
	u := Use{Span: r.at.Sub(earlier.at), HostMemory: r.hostMemory}.Of(earlier.group, r.group)
	u.HarnessCPU = quantity.Cores(u.rate((r.harness - earlier.harness).Seconds()))
	// The host counts in ticks of 10 ms, so a shorter span may hold none.
	if busy, idle := r.busy-earlier.busy, r.idle-earlier.idle; busy+idle > 0 {
		u.HostCPU = quantity.Fraction(math.Round(1e4*busy/(busy+idle)) / 1e4)
	}
	other := float64(u.HostCPU)*float64(r.cores) - float64(u.CPU+u.HarnessCPU)
	u.OtherCPU = quantity.Cores(max(0, math.Round(1e4*other)/1e4))
	return u
}

// Collector is a trace being taken.
type Collector struct {
	meter    Meter
	readings []reading
	err      error
	stop     chan struct{}
	stopped  chan struct{}
}

// Start opens a window. The caller must Stop it.
func Start(meter Meter) *Collector {
	c := &Collector{meter: meter, stop: make(chan struct{}), stopped: make(chan struct{})}
	c.take()
	go func() {
		defer close(c.stopped)
		ticker := time.NewTicker(Interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				c.take()
			case <-c.stop:
				return
			}
		}
	}()
	return c
}

func (c *Collector) take() {
	if c.err == nil {
		var r reading
		r, c.err = read(c.meter)
		c.readings = append(c.readings, r)
	}
}

// Stop closes the window.
func (c *Collector) Stop() (Trace, error) {
	close(c.stop)
	<-c.stopped
	// A sliver at the end joins the point before it.
	if n := len(c.readings); n > 1 && time.Since(c.readings[n-1].at) < Interval/2 {
		c.readings = c.readings[:n-1]
	}
	if c.take(); c.err != nil {
		return Trace{}, c.err
	}
	last := c.readings[len(c.readings)-1]
	trace := Trace{Mean: last.since(c.readings[0]), First: c.readings[0].group, Last: last.group}
	var host, group quantity.Bytes
	for i, r := range c.readings[1:] {
		trace.Points = append(trace.Points, r.since(c.readings[i]))
		host, group = host+r.hostMemory, group+r.group.Memory
	}
	points := quantity.Bytes(len(trace.Points))
	trace.Mean.HostMemory, trace.Mean.Memory = host/points, group/points
	return trace, nil
}
