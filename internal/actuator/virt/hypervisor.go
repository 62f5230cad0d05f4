package virt

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/digitalocean/go-libvirt"
	"github.com/shirou/gopsutil/v3/cpu"
)

// Hypervisor describes this machine's libvirt.
type Hypervisor struct {
	QEMU, Libvirt string
	// KVM says whether a guest can run on the hardware.
	KVM bool
}

func (h Hypervisor) String() string { return "QEMU " + h.QEMU + ", libvirt " + h.Libvirt }

// Describe asks libvirtd.
func Describe() (Hypervisor, error) {
	path, err := socketPath()
	if err != nil {
		return Hypervisor{}, err
	}
	c, err := connect(path)
	if err != nil {
		return Hypervisor{}, err
	}
	defer c.close()
	var h Hypervisor
	err = c.call(func(rpc *libvirt.Libvirt) error {
		qemu, qemuErr := rpc.ConnectGetVersion()
		own, ownErr := rpc.ConnectGetLibVersion()
		_, kvmErr := rpc.ConnectGetDomainCapabilities(nil, nil, nil, libvirt.OptString{"kvm"}, 0)
		h = Hypervisor{spellVersion(qemu), spellVersion(own), kvmErr == nil && canVirtualise()}
		return errors.Join(qemuErr, ownErr)
	})
	if err != nil {
		return h, fmt.Errorf("libvirt has no QEMU to offer (%w); install qemu-system-x86", err)
	}
	return h, nil
}

func spellVersion(v uint64) string { return fmt.Sprintf("%d.%d.%d", v/1e6, v/1e3%1e3, v%1e3) }

// canVirtualise rules out the sandboxes in which /dev/kvm opens, and yet no guest boots.
func canVirtualise() bool {
	processors, err := cpu.Info()
	if runtime.GOARCH != "amd64" || err != nil || len(processors) == 0 {
		return true
	}
	return slices.Contains(processors[0].Flags, "vmx") || slices.Contains(processors[0].Flags, "svm")
}
