package libvirt

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"harness/internal/actuator"
	"harness/internal/quantity"
	"harness/internal/testbed"
)

// examine starts an empty domain, and gives it a CPU quota.
func examine(ctx context.Context, site testbed.Site) []testbed.Check {
	failed := func(name string, err error) testbed.Check {
		detail, remedy, _ := strings.Cut(err.Error(), "; ")
		return testbed.Check{Name: name, Err: fmt.Errorf("%s; only for virtual machines: %s", detail, remedy)}
	}
	b, err := newBlueprint(ctx, site, Spec{Domains: []Domain{{Name: "doctor"}}})
	if err != nil {
		return []testbed.Check{failed("libvirt", err)}
	}
	if _, found := testbed.FindProgram("qemu-img"); !found {
		return []testbed.Check{failed("libvirt", errors.New("qemu-img was not found; install the qemu-utils package"))}
	}
	defer func() { _ = site.Machine.ClearScratch() }() // The next campaign or start clears it too.
	size := actuator.Limits{Memory: 64 * quantity.MiB}
	g, err := b.boot(ctx, boot{sizes: []actuator.Limits{size}})
	if err == nil {
		size.CPU = 0.25
		err = g.Close(ctx, g.domains[0].Apply(size))
	}
	if err != nil {
		return []testbed.Check{failed("libvirt", fmt.Errorf("%w; let QEMU's user pass through %s, and keep cpu among qemu.conf's cgroup_controllers", err, site.Machine.Dir()))}
	}
	linked := testbed.Check{Name: "linked guests", Detail: "two domains started with a link between them"}
	if err := link(ctx, site, size); err != nil {
		linked = failed(linked.Name, err)
	}
	kvm := testbed.Check{Name: "kvm", Detail: "guests run on the hardware"}
	if b.emulated {
		kvm = failed("kvm", errors.New("guests would be emulated, many times slower than the host; turn on virtualisation in the firmware, or nested virtualisation"))
	}
	return []testbed.Check{{Name: "libvirt", Detail: b.hypervisor.String() + " started a domain, which held a CPU quota"}, linked, kvm}
}

func link(ctx context.Context, site testbed.Site, size actuator.Limits) error {
	b, err := newBlueprint(ctx, site, Spec{Domains: []Domain{{Name: "doctor"}, {Name: "doctor-peer"}}})
	if err != nil {
		return err
	}
	g, err := b.boot(ctx, boot{sizes: []actuator.Limits{size, size}})
	if err != nil {
		return err
	}
	return g.Close(ctx, nil)
}
