package doctor

import (
	"context"
	"errors"
	"fmt"

	"harness/internal/actuator"
	"harness/internal/experiment"
	"harness/internal/quantity"
	"harness/internal/testbed"
)

// checkLibvirt finds only warnings, since the local testbed needs none of it.
func checkLibvirt(ctx context.Context, m *testbed.Machine) []Finding {
	warning := func(check string, err error) []Finding {
		finding := failure(check, err)
		finding.Verdict, finding.Remedy = Warning, "only for virtual machines: "+finding.Remedy
		return []Finding{finding}
	}
	size := actuator.Limits{Memory: 64 * quantity.MiB}
	blueprint, err := m.Blueprint(ctx, experiment.Testbed{Domains: []experiment.Domain{{Name: "doctor"}}})
	if err != nil {
		return warning("libvirt", err)
	}
	if _, found := testbed.FindProgram("qemu-img"); !found {
		return warning("libvirt", errors.New("qemu-img was not found; install the qemu-utils package"))
	}
	defer func() { _ = m.ClearScratch() }() // The next campaign or start clears it too.
	err = blueprint.Boot(ctx, testbed.Boot{Sizes: []actuator.Limits{size}}, func(g *testbed.Guests) error {
		size.CPU = 0.25
		return g.Domains[0].Apply(size)
	})
	if err != nil {
		return warning("libvirt", fmt.Errorf("%w; let QEMU's user pass through %s, and keep cpu among qemu.conf's cgroup_controllers", err, m.Dir()))
	}
	findings := []Finding{{Check: "libvirt", Verdict: OK, Detail: blueprint.Hypervisor.String() + " started a domain, which held a CPU quota"}}
	if blueprint.Emulated {
		return append(findings, warning("kvm", errors.New("guests would be emulated, many times slower than the host; turn on virtualisation in the firmware, or nested virtualisation"))...)
	}
	return append(findings, Finding{Check: "kvm", Verdict: OK, Detail: "guests run on the hardware"})
}
