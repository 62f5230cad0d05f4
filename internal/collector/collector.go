// Package collector traces the host and a cgroup once a second, in memory, and
// describes the host. Of the project it imports only actuator, record and quantity.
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
	"harness/internal/record"
)

// Interval is the time between the points of a trace.
const Interval = time.Second

// Trace is one window: its means, and a point for each second.
type Trace struct {
	Mean   record.Use
	Points []record.Use
	// First and Last are the cgroup's counters at the two ends.
	First, Last actuator.Usage
	// MostDirty is the largest of its readings of that.
	MostDirty quantity.Bytes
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

func rate(u record.Use, amount float64) float64 { return math.Round(1e4*amount/u.Span.Seconds()) / 1e4 }

// WithGroup keeps the span and the host's figures, and takes the group's from its counters at the two ends.
func WithGroup(u record.Use, first, last actuator.Usage) record.Use {
	u.CPU = quantity.Cores(rate(u, (last.CPU - first.CPU).Seconds()))
	u.Read, u.Write = quantity.Bandwidth(rate(u, float64(last.Read-first.Read))), quantity.Bandwidth(rate(u, float64(last.Written-first.Written)))
	u.ReadIOPS, u.WriteIOPS = rate(u, float64(last.ReadOps-first.ReadOps)), rate(u, float64(last.WriteOps-first.WriteOps))
	u.Memory = last.Memory
	return u
}

// since gives rates over the span from an earlier reading, and levels at its end.
func (r reading) since(earlier reading) record.Use {
	u := WithGroup(record.Use{Span: r.at.Sub(earlier.at), HostMemory: r.hostMemory}, earlier.group, r.group)
	u.HarnessCPU = quantity.Cores(rate(u, (r.harness - earlier.harness).Seconds()))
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
		trace.MostDirty = max(trace.MostDirty, r.group.Dirty)
		host, group = host+r.hostMemory, group+r.group.Memory
	}
	points := quantity.Bytes(len(trace.Points))
	trace.Mean.HostMemory, trace.Mean.Memory = host/points, group/points
	return trace, nil
}
