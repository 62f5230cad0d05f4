package virt

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"libvirt.org/go/libvirtxml"

	"harness/internal/quantity"
)

// WorkSerial is the serial number by which a guest knows its work disk.
const WorkSerial = "harness-work"

const hostPassthrough = "host-passthrough"

// instantiate makes one boot's files, and describes a domain that shares nothing writable with any other.
func (d *Definition) instantiate(ctx context.Context, spec Spec) (*libvirtxml.Domain, error) {
	domain := &libvirtxml.Domain{}
	if err := domain.Unmarshal(d.text); err != nil {
		return nil, err
	}
	domain.ID, domain.GenID, domain.SecLabel, domain.Resource = nil, nil, nil, nil
	// A guest that panics and restarts must not pass for one that ran.
	domain.OnPoweroff, domain.OnReboot, domain.OnCrash = "destroy", "destroy", "destroy"
	if domain.Type = "kvm"; !spec.KVM {
		domain.Type = "qemu"
		if cpu := domain.CPU; cpu != nil && (cpu.Mode == hostPassthrough || cpu.Mode == "host-model") {
			// QEMU's default processor lacks instructions that current distributions need.
			domain.CPU = &libvirtxml.DomainCPU{Mode: "maximum", Topology: cpu.Topology, Numa: cpu.Numa}
		}
	}
	resize(domain, spec)
	isolate(domain, spec)
	return domain, cmp.Or(d.attachDisks(ctx, domain.Devices, spec), copyBootFiles(domain.OS, spec.Dir), offerFiles(domain, spec))
}

func resize(domain *libvirtxml.Domain, spec Spec) {
	size := spec.Size
	domain.VCPU = cmp.Or(domain.VCPU, &libvirtxml.DomainVCPU{Value: 1})
	if size.Memory > 0 {
		domain.Memory = &libvirtxml.DomainMemory{Value: uint(size.Memory / quantity.KiB), Unit: "KiB"}
		domain.CurrentMemory, domain.MaximumMemory = nil, nil
	}
	if size.VCPUs > 0 {
		domain.VCPU.Value, domain.VCPU.Current, domain.VCPUs = uint(size.VCPUs), 0, nil
		if domain.CPU != nil {
			domain.CPU.Topology = nil
		}
	}
	if size.CPUSet != "" {
		domain.VCPU.Placement, domain.VCPU.CPUSet, domain.CPUTune = "static", string(size.CPUSet), nil
	}
	// The experiment alone sets limits; pinning is the user's.
	if tune := domain.CPUTune; tune != nil {
		domain.CPUTune = &libvirtxml.DomainCPUTune{VCPUPin: tune.VCPUPin, EmulatorPin: tune.EmulatorPin, IOThreadPin: tune.IOThreadPin}
	}
	domain.BlockIOTune, domain.MemoryTune = nil, nil
}

// isolate replaces every way in or out by the console log, the agent's channel and the spec's network.
func isolate(domain *libvirtxml.Domain, spec Spec) {
	own := domain.Devices
	domain.Devices = &libvirtxml.DomainDeviceList{
		Emulator: own.Emulator, Disks: own.Disks, Controllers: own.Controllers, RNGs: own.RNGs, Panics: own.Panics, IOMMU: own.IOMMU, Videos: own.Videos,
		MemBalloon: &libvirtxml.DomainMemBalloon{Model: "none"},
		Serials: []libvirtxml.DomainSerial{{
			Source: &libvirtxml.DomainChardevSource{File: &libvirtxml.DomainChardevSourceFile{Path: filepath.Join(spec.Dir, consoleFile)}},
		}},
		Channels: []libvirtxml.DomainChannel{{
			Source: &libvirtxml.DomainChardevSource{UNIX: &libvirtxml.DomainChardevSourceUNIX{Mode: "bind"}},
			Target: &libvirtxml.DomainChannelTarget{VirtIO: &libvirtxml.DomainChannelTargetVirtIO{Name: "org.qemu.guest_agent.0"}},
		}},
	}
	domain.QEMUCommandline = &libvirtxml.DomainQEMUCommandline{}
	args := spec.Network.args()
	if spec.CountsRequests {
		args = append(args, "-global", "virtio-blk-device.request-merging=off")
	}
	for _, arg := range args {
		domain.QEMUCommandline.Args = append(domain.QEMUCommandline.Args, libvirtxml.DomainQEMUCommandlineArg{Value: arg})
	}
}

func (d *Definition) attachDisks(ctx context.Context, devices *libvirtxml.DomainDeviceList, spec Spec) (err error) {
	for i, c := range d.chains {
		disk := &devices.Disks[i]
		if disk.ReadOnly == nil && disk.Device != "cdrom" {
			if c, err = c.overlay(ctx, overlayPath(spec.Dir, i)); err != nil {
				return err
			}
		}
		c.attach(disk)
	}
	if spec.WorkDisk != "" {
		work := libvirtxml.DomainDisk{Device: "disk", Serial: WorkSerial, Target: &libvirtxml.DomainDiskTarget{Dev: "vdz", Bus: "virtio"}}
		chain{{spec.WorkDisk, "raw", true}}.attach(&work)
		devices.Disks = append(devices.Disks, work)
	}
	return nil
}

// copyBootFiles spares the user's own, which libvirt would give to QEMU's user, or the firmware would write.
func copyBootFiles(boot *libvirtxml.DomainOS, dir string) error {
	paths := map[string]*string{"kernel": &boot.Kernel, "initrd": &boot.Initrd}
	if boot.NVRam != nil || boot.Firmware == "efi" || boot.Loader != nil && boot.Loader.Type == "pflash" && boot.Loader.Stateless != "yes" {
		variables := cmp.Or(boot.NVRam, &libvirtxml.DomainNVRam{})
		boot.NVRam = &libvirtxml.DomainNVRam{
			NVRam:    cmp.Or(pathOf(libvirtxml.DomainDisk{Source: variables.Source}), strings.TrimSpace(variables.NVRam)),
			Template: variables.Template, Format: variables.Format, TemplateFormat: variables.TemplateFormat,
		}
		if _, err := os.Stat(boot.NVRam.NVRam); err == nil {
			paths["nvram"] = &boot.NVRam.NVRam
		} else {
			// A domain that has never booted has none, and libvirt makes them from the template.
			boot.NVRam.NVRam = filepath.Join(dir, "nvram")
		}
	}
	for name, path := range paths {
		if *path == "" {
			continue
		}
		contents, err := os.ReadFile(*path)
		*path = filepath.Join(dir, name)
		if err := cmp.Or(err, os.WriteFile(*path, contents, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func offerFiles(domain *libvirtxml.Domain, spec Spec) error {
	offered := &libvirtxml.DomainSysInfoFWCfg{}
	for _, name := range slices.Sorted(maps.Keys(spec.Files)) {
		path := filepath.Join(spec.Dir, "offered-"+name)
		if err := os.WriteFile(path, []byte(spec.Files[name]), 0o644); err != nil {
			return err
		}
		offered.Entry = append(offered.Entry, libvirtxml.DomainSysInfoEntry{Name: "opt/harness/" + name, File: path})
	}
	if len(offered.Entry) > 0 {
		domain.SysInfo = append(domain.SysInfo, libvirtxml.DomainSysInfo{FWCfg: offered})
	}
	return nil
}
