package virt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"

	"libvirt.org/go/libvirtxml"

	"harness/internal/quantity"
)

// maxXML is the largest domain XML that is read.
const maxXML = quantity.MiB

// Source is where a domain comes from, as paths on this machine. The other fields replace those parts of XML.
type Source struct {
	XML, Image, Kernel, Initrd string
	Cmdline                    string
}

// Definition is a domain at rest. Nothing that it names is ever written.
type Definition struct {
	// text is parsed anew for each boot, which edits what it gets.
	text   string
	chains []chain
	// shape is what of the text decides the guest's speed.
	shape string
	// files is all that the definition was made from.
	files []string
}

// Define reads a source, and checks that its files are there.
func Define(ctx context.Context, source Source) (*Definition, error) {
	domain := &libvirtxml.Domain{
		Memory:  &libvirtxml.DomainMemory{Value: 1, Unit: "GiB"},
		CPU:     &libvirtxml.DomainCPU{Mode: hostPassthrough},
		Devices: &libvirtxml.DomainDeviceList{Controllers: []libvirtxml.DomainController{{Type: "usb", Model: "none"}}},
	}
	domain.OS, domain.Features = usualBoard(runtime.GOARCH, source.Kernel != "")
	if source.XML != "" {
		var err error
		if domain, err = readXML(source.XML); err != nil {
			return nil, err
		}
	}
	domain.OS = cmp.Or(domain.OS, &libvirtxml.DomainOS{Type: &libvirtxml.DomainOSType{Type: "hvm"}})
	boot := domain.OS
	boot.Kernel, boot.Initrd, boot.Cmdline = cmp.Or(source.Kernel, boot.Kernel), cmp.Or(source.Initrd, boot.Initrd), cmp.Or(source.Cmdline, boot.Cmdline)
	d := &Definition{}
	for what, path := range map[string]string{"kernel": boot.Kernel, "initrd": boot.Initrd} {
		if path == "" {
			continue
		}
		if err := requireFile(what, path); err != nil {
			return nil, err
		}
		d.files = append(d.files, path)
	}
	if err := d.readDisks(ctx, domain.Devices, source.Image); err != nil {
		return nil, err
	}
	shape := libvirtxml.Domain{Memory: domain.Memory, VCPU: domain.VCPU, CPU: domain.CPU, OS: &libvirtxml.DomainOS{Type: boot.Type, Cmdline: boot.Cmdline}}
	shape.Devices = &libvirtxml.DomainDeviceList{}
	for _, disk := range domain.Devices.Disks {
		shape.Devices.Disks = append(shape.Devices.Disks, libvirtxml.DomainDisk{Driver: disk.Driver, Target: disk.Target})
	}
	var textErr, shapeErr error
	d.text, textErr = domain.Marshal()
	d.shape, shapeErr = shape.Marshal()
	return d, errors.Join(textErr, shapeErr)
}

// usualBoard has ACPI on Arm only with UEFI, as libvirt demands, and has UEFI there unless a kernel is booted directly.
func usualBoard(arch string, direct bool) (*libvirtxml.DomainOS, *libvirtxml.DomainFeatureList) {
	boot, acpi := &libvirtxml.DomainOS{Type: &libvirtxml.DomainOSType{Type: "hvm"}}, &libvirtxml.DomainFeature{}
	if arch != "arm64" {
		return boot, &libvirtxml.DomainFeatureList{ACPI: acpi, APIC: &libvirtxml.DomainFeatureAPIC{}}
	}
	if boot.Type.Arch, boot.Type.Machine = "aarch64", "virt"; direct {
		return boot, nil
	}
	boot.Firmware = "efi"
	return boot, &libvirtxml.DomainFeatureList{ACPI: acpi}
}

func readXML(path string) (*libvirtxml.Domain, error) {
	if err := requireFile("domain XML", path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, int64(maxXML)))
	domain := &libvirtxml.Domain{}
	if err := cmp.Or(err, domain.Unmarshal(string(text))); err != nil {
		return nil, fmt.Errorf("%s is not a domain's XML in UTF-8, of at most %v (%w); save one with `virsh dumpxml --inactive`", path, maxXML, err)
	}
	domain.Devices = cmp.Or(domain.Devices, &libvirtxml.DomainDeviceList{})
	if devices := domain.Devices; len(devices.Filesystems)+len(devices.Hostdevs)+len(devices.Shmems)+len(devices.Memorydevs) > 0 || domain.QEMUCommandline != nil {
		return nil, fmt.Errorf("%s gives the guest arguments for QEMU, or a filesystem, a device or memory of the host's, which would escape both the limits and the reset; remove it", path)
	}
	return domain, nil
}

func (d *Definition) readDisks(ctx context.Context, devices *libvirtxml.DomainDeviceList, image string) error {
	// An empty drive has no counters.
	devices.Disks = slices.DeleteFunc(devices.Disks, func(disk libvirtxml.DomainDisk) bool {
		return cmp.Or(disk.Device, "disk") != "disk" && pathOf(disk) == ""
	})
	if image != "" && len(devices.Disks) == 0 {
		devices.Disks = []libvirtxml.DomainDisk{{Device: "disk", Target: &libvirtxml.DomainDiskTarget{Dev: "vda", Bus: "virtio"}}}
	}
	for i, disk := range devices.Disks {
		path, format := pathOf(disk), ""
		if i == 0 && image != "" {
			path = image
		} else if disk.Driver != nil {
			format = disk.Driver.Type
		}
		if path == "" || disk.Target == nil {
			return errors.New("each disk of a domain needs a target, and a file or a block device as its source; name a volume by its path")
		}
		c, err := readChain(ctx, path, format)
		if err != nil {
			return err
		}
		for _, layer := range c {
			d.files = append(d.files, layer.Path)
		}
		d.chains = append(d.chains, c)
	}
	return nil
}

func pathOf(disk libvirtxml.DomainDisk) string {
	switch source := disk.Source; {
	case source != nil && source.File != nil:
		return source.File.File
	case source != nil && source.Block != nil:
		return source.Block.Dev
	}
	return ""
}

// Stamps describes the definition and its files twice. The first changes whenever
// any of them does. The second is the same for a copy on another host.
func (d *Definition) Stamps() (exact, alike string) {
	exact, alike = d.text, d.shape
	for _, path := range slices.Sorted(slices.Values(d.files)) {
		if info, err := os.Stat(path); err == nil {
			exact += fmt.Sprintln(path, info.Size(), info.ModTime().UnixNano())
			alike += fmt.Sprintln(info.Size())
		}
	}
	return exact, alike
}

// After is the definition as an earlier boot left it, from that boot's folder.
func (d *Definition) After(dir string) *Definition {
	later := &Definition{text: d.text, shape: d.shape, files: d.files, chains: slices.Clone(d.chains)}
	for i, c := range d.chains {
		// A read-only disk has no overlay.
		if _, err := os.Stat(overlayPath(dir, i)); err == nil {
			later.chains[i] = c.under(overlayPath(dir, i))
		}
	}
	return later
}
