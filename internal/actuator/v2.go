package actuator

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/containerd/cgroups/v3/cgroup2"

	"harness/internal/quantity"
)

const (
	mount = "/sys/fs/cgroup"
	// v2DaemonLeaf holds the daemon, since a group that hands controllers to
	// its children may hold no process itself.
	v2DaemonLeaf = "harnessd.leaf"
)

// v2 makes groups under one parent.
type v2 struct {
	parent string
	// own says that the parent is there only while it has a group.
	own bool
}

// openV2 uses the daemon's own group where it has it to itself, as a service
// with Delegate=yes or a container does. From a shell it makes a parent of that name
// in the root. The kernel then refuses when systemd, at a reload, would take a controller away.
func openV2(name string) (hierarchy, error) {
	own, err := cgroup2.NestedGroupPath("")
	if err != nil {
		return nil, err
	}
	h := v2{parent: "/"}
	if filepath.Base(own) == v2DaemonLeaf {
		h.parent = filepath.Dir(own)
	} else if slices.Equal(members(mount+own), []int{os.Getpid()}) {
		h.parent = own
		leaf, err := cgroup2.NewManager(mount, filepath.Join(own, v2DaemonLeaf), &cgroup2.Resources{})
		if err != nil {
			return nil, err
		}
		if err := leaf.AddProc(uint64(os.Getpid())); err != nil {
			return nil, err
		}
	}
	err = handDown(h.parent)
	if h.parent == "/" {
		h = v2{parent: "/" + name, own: true}
	}
	return h, err
}

// handDown enables the controllers for a group's children.
func handDown(parent string) error {
	var s settings
	dir := filepath.Join(mount, parent)
	offered := strings.Fields(s.text(dir, "cgroup.controllers"))
	for _, controller := range []string{"cpu", "io", "memory", "cpuset"} {
		if !slices.Contains(offered, controller) {
			if controller == "cpuset" {
				continue // Only a cpuset limit needs it, and fails without.
			}
			return errors.Join(s.err, fmt.Errorf("cgroup %s lacks the %s controller; under systemd, give the service Delegate=yes", parent, controller))
		}
		if err := os.WriteFile(filepath.Join(dir, "cgroup.subtree_control"), []byte("+"+controller), 0); err != nil {
			return fmt.Errorf("cannot hand the %s controller down from cgroup %s, which must hold no other process: %w", controller, parent, err)
		}
	}
	return nil
}

func (h v2) directories(name string) ([]string, error) {
	return []string{filepath.Join(mount, h.parent, name)}, nil
}

func (h v2) create(name string, disk Disk) (controls, error) {
	if h.own {
		if err := cmp.Or(os.MkdirAll(filepath.Join(mount, h.parent), 0o755), handDown(h.parent)); err != nil {
			return nil, err
		}
	}
	// With no resources named, NewManager leaves the ancestors' controllers alone.
	group, err := cgroup2.NewManager(mount, filepath.Join(h.parent, name), &cgroup2.Resources{})
	if err != nil {
		return nil, err
	}
	return &v2Controls{group: group, disk: disk, dir: filepath.Join(mount, h.parent, name)}, nil
}

type v2Controls struct {
	group *cgroup2.Manager
	disk  Disk
	dir   string
}

const v2SwapLimit = "memory.swap.max"

func (c *v2Controls) add(pid int) error { return c.group.AddProc(uint64(pid)) }

func (c *v2Controls) apply(l Limits) error {
	var quota *int64
	if l.CPU > 0 {
		quota = new(l.QuotaMicroseconds())
	}
	resources := &cgroup2.Resources{
		CPU: &cgroup2.CPU{Max: cgroup2.NewCPUMax(quota, new(uint64(CPUPeriod.Microseconds()))), Cpus: string(l.CPUSet)},
	}
	if l.CPUSet == "" && exists(c.dir, "cpuset.cpus") {
		var s settings
		resources.CPU.Cpus = s.text(filepath.Dir(c.dir), "cpuset.cpus.effective")
	}
	if c.disk != (Disk{}) {
		entry := func(kind cgroup2.IOType, rate int64) cgroup2.Entry {
			return cgroup2.Entry{Type: kind, Major: c.disk.Major, Minor: c.disk.Minor, Rate: cmp.Or(uint64(rate), math.MaxUint64)}
		}
		resources.IO = &cgroup2.IO{Max: []cgroup2.Entry{
			entry(cgroup2.ReadBPS, int64(l.Read)), entry(cgroup2.WriteBPS, int64(l.Write)),
			entry(cgroup2.ReadIOPS, l.IOPS), entry(cgroup2.WriteIOPS, l.IOPS),
		}}
	}
	return errors.Join(c.group.Update(resources), c.limitMemory(l.Memory))
}

func (c *v2Controls) limitMemory(size quantity.Bytes) error {
	memory := &cgroup2.Memory{Max: new(cmp.Or(int64(size), math.MaxInt64))}
	if exists(c.dir, v2SwapLimit) {
		if memory.Swap = memory.Max; size > 0 {
			memory.Swap = new(int64(0))
		}
	}
	return c.group.Update(&cgroup2.Resources{Memory: memory})
}

func (c *v2Controls) limitOperations(perSecond int64) error {
	limit := fmt.Appendf(nil, "%s riops=%d wiops=%[2]d", c.disk.number(), cmp.Or(uint64(perSecond), math.MaxUint64))
	return os.WriteFile(filepath.Join(c.dir, "io.max"), limit, 0)
}

func (c *v2Controls) operations() (count int64, _ error) {
	var s settings
	for field := range strings.FieldsSeq(s.line(c.dir, "io.stat", c.disk.number())) {
		if kind, value, _ := strings.Cut(field, "="); kind == "rios" || kind == "wios" {
			count += s.limit(value)
		}
	}
	return count, s.err
}

func (c *v2Controls) limits() (Limits, error) {
	var s settings
	throttles := map[cgroup2.IOType]int64{}
	for field := range strings.FieldsSeq(s.line(c.dir, "io.max", c.disk.number())) {
		kind, value, _ := strings.Cut(field, "=")
		throttles[cgroup2.IOType(kind)] = s.limit(value)
	}
	quota, period, _ := strings.Cut(s.text(c.dir, "cpu.max"), " ")
	l := Limits{
		CPU:    quantity.Cores(float64(s.limit(quota)) / float64(s.limit(period))),
		Read:   quantity.Bandwidth(throttles[cgroup2.ReadBPS]),
		Write:  quantity.Bandwidth(throttles[cgroup2.WriteBPS]),
		IOPS:   s.both(throttles[cgroup2.ReadIOPS], throttles[cgroup2.WriteIOPS]),
		Memory: quantity.Bytes(s.limit(s.text(c.dir, "memory.max"))),
	}
	if exists(c.dir, "cpuset.cpus") {
		l.CPUSet = CPUSet(s.text(c.dir, "cpuset.cpus.effective"))
	}
	if l.Memory > 0 {
		return l, cmp.Or(s.err, checkSwap(c.dir, "/proc/swaps"))
	}
	return l, s.err
}

// checkSwap fails if a group could pass its memory limit through one of the swap devices that a file lists.
func checkSwap(dir, devices string) error {
	limit, err := os.ReadFile(filepath.Join(dir, v2SwapLimit))
	if err == nil && string(bytes.TrimSpace(limit)) != "0" {
		return errors.New("swap is not limited with memory")
	}
	// The list has a header, and a line for each device.
	listed, _ := os.ReadFile(devices)
	if err != nil && bytes.Count(listed, []byte("\n")) > 1 {
		return errors.New("this kernel cannot limit swap, through which a program would pass its memory limit; run swapoff -a, or boot with swapaccount=1")
	}
	return nil
}

func (c *v2Controls) usage() (Usage, error) {
	stat, err := c.group.StatFiltered(cgroup2.StatCPU | cgroup2.StatMemory | cgroup2.StatMemoryEvents | cgroup2.StatIO)
	if err != nil {
		return Usage{}, err
	}
	u := Usage{
		CPU:        time.Duration(stat.GetCPU().GetUsageUsec()) * time.Microsecond,
		Memory:     quantity.Bytes(stat.GetMemory().GetUsage()),
		PeakMemory: quantity.Bytes(stat.GetMemory().GetMaxUsage()),
		Cache:      quantity.Bytes(stat.GetMemory().GetActiveFile() + stat.GetMemory().GetInactiveFile()),
		Dirty:      quantity.Bytes(stat.GetMemory().GetFileDirty()),
		OOMKills:   int64(stat.GetMemoryEvents().GetOomKill()),
	}
	for _, entry := range stat.GetIo().GetUsage() {
		if int64(entry.Major) == c.disk.Major && int64(entry.Minor) == c.disk.Minor {
			u.Read, u.Written = quantity.Bytes(entry.Rbytes), quantity.Bytes(entry.Wbytes)
			u.ReadOps, u.WriteOps = int64(entry.Rios), int64(entry.Wios)
		}
	}
	return u, nil
}
