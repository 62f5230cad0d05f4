package libvirt

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"harness/internal/actuator/virt"
	"harness/internal/testbed"
)

// A blueprint is a testbed's domains at rest, from which each trial boots.
type blueprint struct {
	site       testbed.Site
	spec       Spec
	hypervisor virt.Hypervisor
	// emulated says that the guests run without KVM.
	emulated    bool
	definitions []*virt.Definition
	// stamp is of the user's files when they were read, and shape is the same for copies of them.
	stamp, shape string
	// limitsOperations says that some domain has iops among its parameters.
	limitsOperations bool
}

// newBlueprint finds libvirt and the testbed's files, and changes nothing.
func newBlueprint(ctx context.Context, site testbed.Site, spec Spec) (_ *blueprint, err error) {
	b := &blueprint{site: site, spec: spec}
	if b.hypervisor, err = virt.Describe(); err != nil {
		return nil, err
	}
	if spec.Accelerator == KVM && !b.hypervisor.KVM {
		return nil, errors.New("KVM does not work on this machine; turn on virtualisation in its firmware, or remove testbed.accelerator to emulate")
	}
	b.emulated = spec.Accelerator == Emulator || !b.hypervisor.KVM
	for _, domain := range spec.Domains {
		definition, err := virt.Define(ctx, domain.Source)
		if err != nil {
			return nil, domain.Label.Explain(err)
		}
		b.definitions = append(b.definitions, definition)
	}
	b.stamp, b.shape = b.stamps()
	return b, nil
}

func (b *blueprint) stamps() (stamp, shape string) {
	for _, definition := range b.definitions {
		exact, alike := definition.Stamps()
		stamp, shape = stamp+exact, shape+alike
	}
	return digest(stamp), digest(shape)
}

func digest(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }
