package trial

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/quantity"
	"harness/internal/testbed"
)

// guestBoot is an estimate, for a small guest.
const guestBoot = 10 * time.Second

// checkDomains finds libvirt and the images, and any configuration that the host cannot give its guests.
func (b *Bench) checkDomains(ctx context.Context) (err error) {
	if b.blueprint, err = b.machine.Blueprint(ctx, b.experiment.Testbed); err != nil {
		return err
	}
	for _, config := range b.experiment.Configs {
		var memory quantity.Bytes
		for i, limits := range b.domainLimits(config) {
			pool := experiment.Size(config, dataset.BufferPool)
			switch cpus := limits.CPUSet.CPUs(); {
			case limits.VCPUs > b.host.Cores:
				err = fmt.Errorf("vcpus %d is more than this host's %d cores; use fewer", limits.VCPUs, b.host.Cores)
			case cpus != nil && cpus[len(cpus)-1] >= b.host.Cores:
				err = fmt.Errorf("cpuset %s goes past this host's %d processors; use a level that this host allows", limits.CPUSet, b.host.Cores)
			case i == 0 && limits.Memory > 0 && pool >= limits.Memory:
				err = fmt.Errorf("buffer_pool %v does not fit in the guest's %v of memory; raise its memory, or rule that out with a constraint", pool, limits.Memory)
			default:
				err = b.checkFits(limits)
			}
			if memory += limits.Memory; err != nil {
				return b.experiment.Testbed.Domains[i].Explain(err)
			}
		}
		if err := b.checkFits(actuator.Limits{Memory: memory}); err != nil {
			return fmt.Errorf("the domains together: %w", err)
		}
	}
	return nil
}

func (b *Bench) domainLimits(config dataset.Config) []actuator.Limits {
	var all []actuator.Limits
	for _, domain := range b.experiment.Testbed.Domains {
		all = append(all, domain.Limits(config))
	}
	return all
}

// withGuests boots the testbed in a configuration's size, with its other limits lifted.
func (b *Bench) withGuests(ctx context.Context, config dataset.Config, boot testbed.Boot, use func(rig, *testbed.Guests) error) error {
	boot.Sizes = b.domainLimits(config)
	return b.blueprint.Boot(ctx, boot, func(guests *testbed.Guests) error {
		var limited rig
		for i, domain := range guests.Domains {
			size, err := domain.Size()
			if err != nil {
				return err
			}
			p := &part{actuated: domain, domain: b.experiment.Testbed.Domains[i], limits: boot.Sizes[i]}
			p.limits.VCPUs = cmp.Or(p.limits.VCPUs, size.VCPUs)
			limited = append(limited, p)
		}
		return use(limited, guests)
	})
}

// guestServer is the server that the first guest starts.
type guestServer struct{ *Bench }

func (g guestServer) check(context.Context) (Needs, error) {
	needs := Needs{Setup: guestBoot, Trial: guestBoot, Disk: quantity.Bytes(1+g.experiment.TPCC.Warehouses) * 200 * quantity.MiB}
	if !g.loaded() {
		needs.Setup += guestBoot
	}
	return needs, nil
}

func (g guestServer) loaded() bool { return g.blueprint.Loaded(g.experiment.TPCC.Warehouses) }

func (g guestServer) load(ctx context.Context) error {
	return g.blueprint.Load(ctx, g.experiment.TPCC.Warehouses, g.domainLimits(g.roomy()))
}

// loadingMemory is enough for a guest's server to load a database with its default pool.
const loadingMemory = quantity.GiB

// roomy sizes the boots that measure nothing: where memory is a parameter, a guest gets its largest level.
func (g guestServer) roomy() dataset.Config {
	config := dataset.Config{}
	for _, parameter := range g.experiment.Space {
		if dataset.Resource(parameter.Name) != dataset.Memory {
			continue
		}
		largest := slices.MaxFunc(parameter.Levels, dataset.Value.Compare).Float()
		if parameter.Name == g.experiment.Testbed.Domains[0].Prefix+dataset.Memory {
			largest = max(largest, loadingMemory.MiB())
		}
		config[parameter.Name] = dataset.Number(largest)
	}
	return config
}

func (guestServer) name(server *testbed.Client) string { return server.Server().String() }

func (g guestServer) with(ctx context.Context, config dataset.Config, settings testbed.Settings, use func(rig, *testbed.Client) error) error {
	if config == nil {
		config = g.roomy()
	}
	return g.withGuests(ctx, config, testbed.Boot{Server: &settings}, func(limited rig, guests *testbed.Guests) error {
		server, err := guests.Server(ctx, settings)
		if err != nil {
			return err
		}
		defer server.Close()
		return use(limited, server)
	})
}
