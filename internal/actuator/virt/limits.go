package virt

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/digitalocean/go-libvirt"

	"harness/internal/actuator"
	"harness/internal/quantity"
)

const (
	live = uint32(libvirt.DomainAffectLive)
	// roomyReply is more parameters than libvirt has for the scheduler.
	roomyReply = 16
	// maxHostCPUs is the most that Linux supports.
	maxHostCPUs = 1 << 13
)

// Apply sets the limits on CPU and disk, lifting those that are zero, and reads
// every limit back. Memory, vCPUs and the cpuset are fixed at the start.
func (d *Domain) Apply(limits actuator.Limits) error {
	if err := d.set(limits); err != nil {
		return fmt.Errorf("cannot set %v: %w", limits, err)
	}
	return d.Verify(limits)
}

func (d *Domain) set(limits actuator.Limits) error {
	count := func(field string, n int64) libvirt.TypedParam {
		return libvirt.TypedParam{Field: field, Value: *libvirt.NewTypedParamValueUllong(uint64(n))}
	}
	// The global quota covers QEMU's own threads too. A quota of 0 would be accepted, and change nothing.
	cpu := []libvirt.TypedParam{
		count(libvirt.DomainSchedulerGlobalPeriod, actuator.CPUPeriod.Microseconds()),
		{Field: libvirt.DomainSchedulerGlobalQuota, Value: *libvirt.NewTypedParamValueLlong(cmp.Or(limits.QuotaMicroseconds(), -1))},
	}
	// A key that is left out clears its twin, so all are written.
	io := []libvirt.TypedParam{
		count(libvirt.DomainBlockIotuneReadBytesSec, int64(limits.Read)), count(libvirt.DomainBlockIotuneWriteBytesSec, int64(limits.Write)),
		count(libvirt.DomainBlockIotuneReadIopsSec, limits.IOPS), count(libvirt.DomainBlockIotuneWriteIopsSec, limits.IOPS),
	}
	if limits.LimitsDisk() {
		io = append(io, libvirt.TypedParam{Field: libvirt.DomainBlockIotuneGroupName, Value: *libvirt.NewTypedParamValueString("harness")})
	}
	return d.call(func(rpc *libvirt.Libvirt) error {
		err := rpc.DomainSetSchedulerParametersFlags(d.handle, cpu, live)
		for _, disk := range d.disks {
			err = cmp.Or(err, rpc.DomainSetBlockIOTune(d.handle, disk, io, live))
		}
		return err
	})
}

// Verify checks that the kernel and QEMU hold exactly these limits. A size that is zero may be anything.
func (d *Domain) Verify(limits actuator.Limits) error {
	held, err := d.Size()
	var scheduler map[string]int64
	var throttles []map[string]int64
	err = cmp.Or(err, d.call(func(rpc *libvirt.Libvirt) error {
		params, err := rpc.DomainGetSchedulerParametersFlags(d.handle, roomyReply, live)
		scheduler = numbers(params)
		for _, disk := range d.disks {
			// The six plain rates come first.
			params, _, diskErr := rpc.DomainGetBlockIOTune(d.handle, libvirt.OptString{disk}, 6, live)
			throttles, err = append(throttles, numbers(params)), cmp.Or(err, diskErr)
		}
		return err
	}))
	if err != nil {
		return fmt.Errorf("cannot read the limits back: %w", err)
	}
	wanted := limits
	wanted.CPU = quantity.Cores(limits.QuotaMicroseconds()) / quantity.Cores(actuator.CPUPeriod.Microseconds())
	wanted.Memory, wanted.VCPUs, wanted.CPUSet = cmp.Or(limits.Memory, held.Memory), cmp.Or(limits.VCPUs, held.VCPUs), cmp.Or(limits.CPUSet, held.CPUSet)
	// No quota reads back as -1 or, under cgroup v2, as libvirt's largest.
	const largestQuota = 1<<44 - 1
	if quota := scheduler[libvirt.DomainSchedulerGlobalQuota]; quota > 0 && quota < largestQuota {
		held.CPU = quantity.Cores(quota) / quantity.Cores(scheduler[libvirt.DomainSchedulerGlobalPeriod])
	}
	for _, throttle := range throttles {
		held.Read = quantity.Bandwidth(throttle[libvirt.DomainBlockIotuneReadBytesSec])
		held.Write = quantity.Bandwidth(throttle[libvirt.DomainBlockIotuneWriteBytesSec])
		if held.IOPS = throttle[libvirt.DomainBlockIotuneReadIopsSec]; held.IOPS != throttle[libvirt.DomainBlockIotuneWriteIopsSec] {
			return errors.New("the domain's reads and writes have different limits on operations")
		}
		if held != wanted {
			break
		}
	}
	if held != wanted {
		return fmt.Errorf("the domain holds %v instead of %v", held, wanted)
	}
	return nil
}

// Size reads the limits that were fixed at the start. The cpuset is all the processors that any vCPU may use.
func (d *Domain) Size() (size actuator.Limits, err error) {
	var maps []byte
	const mapLength = maxHostCPUs / 8
	err = d.call(func(rpc *libvirt.Libvirt) error {
		_, _, memoryKiB, vcpus, _, err := rpc.DomainGetInfo(d.handle)
		if err != nil {
			return err
		}
		size.Memory, size.VCPUs = quantity.Bytes(memoryKiB)*quantity.KiB, int(vcpus)
		_, maps, err = rpc.DomainGetVcpus(d.handle, int32(vcpus), mapLength)
		return err
	})
	if err != nil {
		return size, err
	}
	var cpus []string
	for bit := range 8 * len(maps) {
		if maps[bit/8]>>(bit%8)&1 == 1 {
			cpus = append(cpus, strconv.Itoa(bit%maxHostCPUs))
		}
	}
	size.CPUSet, err = actuator.ParseCPUSet(strings.Join(cpus, ","))
	return size, err
}

// Usage reads the host's counters: the kernel's for QEMU's CPU and memory, and QEMU's for the disks.
func (d *Domain) Usage() (actuator.Usage, error) {
	var stats map[string]int64
	err := d.call(func(rpc *libvirt.Libvirt) error {
		wanted := libvirt.DomainStatsCPUTotal | libvirt.DomainStatsBalloon | libvirt.DomainStatsBlock
		records, err := rpc.ConnectGetAllDomainStats([]libvirt.Domain{d.handle}, uint32(wanted), 0)
		for _, record := range records {
			stats = numbers(record.Params)
		}
		return err
	})
	counter := func(name string) int64 {
		value, found := stats[name]
		if !found && err == nil {
			err = fmt.Errorf("libvirt gave no %s for the domain", name)
		}
		return value
	}
	usage := actuator.Usage{CPU: time.Duration(counter("cpu.time")), Memory: quantity.Bytes(counter("balloon.rss")) * quantity.KiB}
	for i := range d.disks {
		disk := "block." + strconv.Itoa(i)
		usage = usage.Plus(actuator.Usage{
			Read: quantity.Bytes(counter(disk + ".rd.bytes")), Written: quantity.Bytes(counter(disk + ".wr.bytes")),
			ReadOps: counter(disk + ".rd.reqs"), WriteOps: counter(disk + ".wr.reqs"),
		})
	}
	return usage, err
}
