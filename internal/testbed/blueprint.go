package testbed

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"harness/internal/actuator"
	"harness/internal/actuator/virt"
	"harness/internal/experiment"
	"harness/internal/tpcc"
)

// Blueprint is a testbed's domains at rest, from which each trial boots.
type Blueprint struct {
	Hypervisor virt.Hypervisor
	// Emulated says that the guests run without KVM.
	Emulated    bool
	machine     *Machine
	testbed     experiment.Testbed
	definitions []*virt.Definition
	// Stamp is of the user's files when they were read, and Shape is the same for copies of them.
	Stamp, Shape string
}

// Blueprint finds libvirt and the testbed's files, and changes nothing.
func (m *Machine) Blueprint(ctx context.Context, testbed experiment.Testbed) (_ *Blueprint, err error) {
	b := &Blueprint{machine: m, testbed: testbed}
	if b.Hypervisor, err = virt.Describe(); err != nil {
		return nil, err
	}
	if testbed.Accelerator == experiment.KVM && !b.Hypervisor.KVM {
		return nil, errors.New("KVM does not work on this machine; turn on virtualisation in its firmware, or remove testbed.accelerator to emulate")
	}
	b.Emulated = testbed.Accelerator == experiment.Emulator || !b.Hypervisor.KVM
	for _, domain := range testbed.Domains {
		definition, err := virt.Define(ctx, domain.Source)
		if err != nil {
			return nil, domain.Explain(err)
		}
		b.definitions = append(b.definitions, definition)
	}
	b.Stamp, b.Shape = b.stamps()
	return b, nil
}

func (b *Blueprint) stamps() (stamp, shape string) {
	for _, definition := range b.definitions {
		exact, alike := definition.Stamps()
		stamp, shape = stamp+exact, shape+alike
	}
	return digest(stamp), digest(shape)
}

func digest(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

func (b *Blueprint) snapshotDir(warehouses int) string {
	key := digest(fmt.Sprint(b.Stamp, tpcc.DataVersion, variableFlags(b.testbed.Settings)))
	return filepath.Join(b.machine.dir, snapshotsFolder, fmt.Sprintf("guests-%dw-%s", warehouses, key))
}

// Loaded says whether Load has nothing to boot.
func (b *Blueprint) Loaded(warehouses int) bool {
	_, err := os.Stat(b.snapshotDir(warehouses))
	return err == nil
}

// Load makes every later boot start from a loaded database. The first time, it
// boots the guests, loads what the image lacks, powers them off, and keeps their overlays.
func (b *Blueprint) Load(ctx context.Context, warehouses int, sizes []actuator.Limits) error {
	dir := b.snapshotDir(warehouses)
	if !b.Loaded(warehouses) {
		ctx, cancel := context.WithTimeout(ctx, loadTimeout(warehouses))
		defer cancel()
		settings := Settings{Connections: 10, Variables: b.testbed.Settings}
		err := b.Boot(ctx, Boot{Sizes: sizes, Server: &settings}, func(g *Guests) error {
			server, err := g.Server(ctx, settings)
			if err != nil {
				return err
			}
			defer server.Close()
			if err := server.fill(ctx, warehouses); err != nil {
				return err
			}
			if err := g.shutDown(ctx); err != nil {
				return err
			}
			return keep(g.dir, dir)
		})
		if err != nil {
			return err
		}
	}
	for i, definition := range b.definitions {
		b.definitions[i] = definition.After(domainDir(dir, i))
	}
	return nil
}
