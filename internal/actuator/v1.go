package actuator

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/containerd/cgroups/v3/cgroup1"
	v1stats "github.com/containerd/cgroups/v3/cgroup1/stats"
	specs "github.com/opencontainers/runtime-spec/specs-go"

	"harness/internal/quantity"
)

// v1 makes groups under the daemon's own, so that limits on the daemon still hold.
type v1 struct{ subsystems []cgroup1.Subsystem }

func openV1() (hierarchy, error) {
	mounted, err := cgroup1.Default()
	if err != nil {
		return nil, fmt.Errorf("cgroups are not mounted at /sys/fs/cgroup: %w", err)
	}
	var h v1
	for _, name := range []cgroup1.Name{cgroup1.Cpu, cgroup1.Cpuacct, cgroup1.Blkio, cgroup1.Memory, cgroup1.Cpuset} {
		i := slices.IndexFunc(mounted, func(s cgroup1.Subsystem) bool { return s.Name() == name })
		if i < 0 {
			return nil, fmt.Errorf("the %s cgroup controller is not mounted; enable it in the kernel", name)
		}
		if name == cgroup1.Memory {
			// Without swap accounting, the default controller cannot read its counters.
			root := filepath.Dir(mounted[i].(pather).Path(""))
			mounted[i] = cgroup1.NewMemory(root, cgroup1.OptionalSwap(), cgroup1.IgnoreModules("kmem", "kmem.tcp"))
		}
		h.subsystems = append(h.subsystems, mounted[i])
	}
	return h, nil
}

type pather interface{ Path(string) string }

func (h v1) directories(name string) ([]string, error) {
	var dirs []string
	path := cgroup1.NestedPath(name)
	for _, subsystem := range h.subsystems {
		relative, err := path(subsystem.Name())
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, subsystem.(pather).Path(relative))
	}
	return dirs, nil
}

func (h v1) create(name string, disk Disk) (controls, error) {
	dirs, err := h.directories(name)
	if err != nil {
		return nil, err
	}
	group, err := cgroup1.New(cgroup1.NestedPath(name), &specs.LinuxResources{},
		cgroup1.WithHierarchy(func() ([]cgroup1.Subsystem, error) { return h.subsystems, nil }))
	if err != nil {
		return nil, err
	}
	c := &v1Controls{group: group, disk: disk, cpu: dirs[0], blkio: dirs[2], memory: dirs[3], cpuset: dirs[4]}
	var s settings
	c.allCPUs = CPUSet(s.text(c.cpuset, "cpuset.cpus"))
	return c, s.err
}

type v1Controls struct {
	group                      cgroup1.Cgroup
	disk                       Disk
	cpu, blkio, memory, cpuset string
	allCPUs                    CPUSet
}

const (
	v1SwapLimit = "memory.memsw.limit_in_bytes"
	v1Unlimited = -1
)

func (c *v1Controls) add(pid int) error { return c.group.AddProc(uint64(pid)) }

func (c *v1Controls) apply(l Limits) error {
	resources := &specs.LinuxResources{
		CPU: &specs.LinuxCPU{
			Quota:  new(cmp.Or(l.QuotaMicroseconds(), v1Unlimited)),
			Period: new(uint64(CPUPeriod.Microseconds())),
			Cpus:   string(cmp.Or(l.CPUSet, c.allCPUs)),
		},
	}
	if c.disk != (Disk{}) {
		rate := func(n int64) []specs.LinuxThrottleDevice {
			return []specs.LinuxThrottleDevice{{LinuxBlockIODevice: specs.LinuxBlockIODevice{Major: c.disk.Major, Minor: c.disk.Minor}, Rate: uint64(n)}}
		}
		resources.BlockIO = &specs.LinuxBlockIO{
			ThrottleReadBpsDevice: rate(int64(l.Read)), ThrottleWriteBpsDevice: rate(int64(l.Write)),
			ThrottleReadIOPSDevice: rate(l.IOPS), ThrottleWriteIOPSDevice: rate(l.IOPS),
		}
	}
	return errors.Join(c.group.Update(resources), c.limitMemory(l.Memory))
}

func (c *v1Controls) limitMemory(size quantity.Bytes) error {
	memory := &specs.LinuxMemory{Limit: new(cmp.Or(int64(size), v1Unlimited))}
	if exists(c.memory, v1SwapLimit) {
		// The limit on memory may never pass the one on memory and swap, so that one is lifted first.
		if err := os.WriteFile(filepath.Join(c.memory, v1SwapLimit), []byte("-1"), 0); err != nil {
			return err
		}
		memory.Swap = memory.Limit
	} else {
		memory.Swappiness = new(uint64(0))
	}
	return c.group.Update(&specs.LinuxResources{Memory: memory})
}

func (c *v1Controls) limitOperations(perSecond int64) error {
	limit := fmt.Appendf(nil, "%s %d", c.disk.number(), perSecond)
	return errors.Join(
		os.WriteFile(filepath.Join(c.blkio, "blkio.throttle.read_iops_device"), limit, 0),
		os.WriteFile(filepath.Join(c.blkio, "blkio.throttle.write_iops_device"), limit, 0))
}

func (c *v1Controls) operations() (int64, error) {
	var s settings
	count := s.limit(s.line(c.blkio, "blkio.throttle.io_serviced", c.disk.number()+" Total"))
	return count, s.err
}

func (c *v1Controls) limits() (Limits, error) {
	var s settings
	throttle := func(name string) int64 { return s.limit(s.line(c.blkio, "blkio.throttle."+name, c.disk.number())) }
	l := Limits{
		CPU:    quantity.Cores(float64(s.limit(s.text(c.cpu, "cpu.cfs_quota_us"))) / float64(s.limit(s.text(c.cpu, "cpu.cfs_period_us")))),
		Read:   quantity.Bandwidth(throttle("read_bps_device")),
		Write:  quantity.Bandwidth(throttle("write_bps_device")),
		IOPS:   s.both(throttle("read_iops_device"), throttle("write_iops_device")),
		Memory: quantity.Bytes(s.limit(s.text(c.memory, "memory.limit_in_bytes"))),
		CPUSet: CPUSet(s.text(c.cpuset, "cpuset.cpus")),
	}
	if exists(c.memory, v1SwapLimit) && s.limit(s.text(c.memory, v1SwapLimit)) != int64(l.Memory) {
		return l, errors.New("swap is not limited with memory")
	}
	return l, s.err
}

func (c *v1Controls) usage() (Usage, error) {
	stat, err := c.group.Stat()
	if err != nil {
		return Usage{}, err
	}
	u := Usage{
		CPU:        time.Duration(stat.GetCPU().GetUsage().GetTotal()),
		Memory:     quantity.Bytes(stat.GetMemory().GetUsage().GetUsage()),
		PeakMemory: quantity.Bytes(stat.GetMemory().GetUsage().GetMax()),
		Cache:      quantity.Bytes(stat.GetMemory().GetActiveFile() + stat.GetMemory().GetInactiveFile()),
		Dirty:      quantity.Bytes(stat.GetMemory().GetDirty()),
		OOMKills:   int64(stat.GetMemoryOomControl().GetOomKill()),
	}
	read, written := c.onDisk(stat.GetBlkio().GetIoServiceBytesRecursive())
	u.Read, u.Written = quantity.Bytes(read), quantity.Bytes(written)
	u.ReadOps, u.WriteOps = c.onDisk(stat.GetBlkio().GetIoServicedRecursive())
	return u, nil
}

func (c *v1Controls) onDisk(entries []*v1stats.BlkIOEntry) (reads, writes int64) {
	for _, entry := range entries {
		if int64(entry.Major) != c.disk.Major || int64(entry.Minor) != c.disk.Minor {
			continue
		}
		switch entry.Op {
		case "Read":
			reads = int64(entry.Value)
		case "Write":
			writes = int64(entry.Value)
		}
	}
	return reads, writes
}
