package libvirt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/parameter"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
)

const (
	// guestBoot is an estimate, for a small guest.
	guestBoot = 10 * time.Second
	// loadingMemory is enough for a guest's server to load a database with its default pool.
	loadingMemory = quantity.GiB
	// overlaySize is what a guest writes beside its data.
	overlaySize = 200 * quantity.MiB
)

type guestTestbed struct {
	*blueprint
	demand testbed.Demand
}

// Open finds libvirt and the images, and any configuration that the host cannot give its guests.
func (s Spec) Open(ctx context.Context, site testbed.Site, demand testbed.Demand) (testbed.Testbed, error) {
	b, err := newBlueprint(ctx, site, s)
	if err != nil {
		return nil, err
	}
	b.limitsOperations = slices.ContainsFunc(demand.Space.Names(), func(name string) bool { return dataset.Resource(name) == dataset.IOPS })
	for _, config := range demand.Configs {
		if err := s.checkFits(site, config); err != nil {
			return nil, err
		}
	}
	for _, database := range demand.Loads() {
		e, known := site.Engines.Named(database.Server)
		if !known {
			return nil, fmt.Errorf("a guest starts its own server, so %q only says which kind that is; use one of %s", database.Server, strings.Join(site.Engines.Programs(), ", "))
		}
		if e.Guest(database.Settings).Uncached {
			return nil, fmt.Errorf("%s reads through its guest's page cache, past any limit; add the guest's memory to the space, to bound that cache", database.Server)
		}
	}
	if _, found := testbed.FindProgram(workDiskMaker); !found && demand.Databases == nil {
		return nil, errors.New(workDiskMaker + " was not found; install the e2fsprogs package")
	}
	return &guestTestbed{b, demand}, nil
}

func (s Spec) checkFits(site testbed.Site, config dataset.Config) error {
	var memory quantity.Bytes
	for i, limits := range s.limits(config) {
		var err error
		pool, cpus := parameter.Size(config, dataset.BufferPool), limits.CPUSet.CPUs()
		switch cores := site.Host.Cores; {
		case limits.VCPUs > cores:
			err = fmt.Errorf("vcpus %d is more than this host's %d cores; use fewer", limits.VCPUs, cores)
		case cpus != nil && cpus[len(cpus)-1] >= cores:
			err = fmt.Errorf("cpuset %s goes past this host's %d processors; use a level that this host allows", limits.CPUSet, cores)
		case i == 0 && limits.Memory > 0 && pool >= limits.Memory:
			err = fmt.Errorf("buffer_pool %v does not fit in the guest's %v of memory; raise its memory, or rule that out with a constraint", pool, limits.Memory)
		default:
			err = site.CheckFits(limits)
		}
		if err != nil {
			return s.Domains[i].Label.Explain(err)
		}
		memory += limits.Memory
	}
	if err := site.CheckFits(actuator.Limits{Memory: memory}); err != nil {
		return fmt.Errorf("the domains together: %w", err)
	}
	return nil
}

func (t *guestTestbed) Needs() testbed.Needs {
	needs := testbed.Needs{Stamp: t.stamp}
	for _, database := range t.demand.Loads() {
		needs.Start, needs.Setup = guestBoot, needs.Setup+guestBoot
		needs.Disk += overlaySize + 2*database.Data.Size
		if !t.snapshot(database).Exists() {
			needs.Setup += guestBoot
		}
	}
	return needs
}

func (*guestTestbed) Leave(context.Context) error { return nil }

func (t *guestTestbed) Label(run *record.Run) { run.Emulated, run.GuestStamp = t.emulated, t.stamp }

func (t *guestTestbed) Prepare(ctx context.Context, environment *record.Environment, loading func()) error {
	environment.Hypervisor, environment.Emulated = t.hypervisor.String(), t.emulated
	environment.GuestShape, environment.GuestStamp = t.shape, t.stamp
	return t.demand.LoadMissing(ctx, t.snapshot, loading, t.load)
}

func (t *guestTestbed) engine(database testbed.Database) engine.Engine {
	e, _ := t.site.Engines.Named(database.Server) // Open has checked the name.
	return e
}

func (t *guestTestbed) snapshot(database testbed.Database) testbed.Snapshot {
	key := digest(fmt.Sprint(t.stamp, database.Data.Version, database.Fixed.Flags(engine.Variable.String)) + database.Server)
	return t.site.Machine.Snapshot(fmt.Sprintf("guests-%s-%s", database.Data.Scale, key))
}

// load boots the guests, loads what the image lacks, powers them off, and keeps their overlays.
func (t *guestTestbed) load(ctx context.Context, database testbed.Database) (err error) {
	ctx, cancel := context.WithTimeout(ctx, database.Data.LoadTimeout())
	defer cancel()
	g, err := t.boot(ctx, boot{sizes: t.spec.limits(t.spec.roomy(t.demand.Space)), engine: t.engine(database), settings: database.LoadSettings(0)})
	if err != nil {
		return err
	}
	defer func() { err = g.Close(ctx, err) }()
	if err := database.Data.Fill(ctx, g.server.Database()); err != nil {
		return err
	}
	if err := g.server.Seal(ctx); err != nil {
		return err
	}
	g.server.Close()
	if err := g.shutDown(ctx); err != nil {
		return err
	}
	return t.snapshot(database).Keep(g.dir)
}

// roomy sizes the boots that measure nothing: where memory is a parameter, a guest gets its largest level.
func (s Spec) roomy(space dataset.Space) dataset.Config {
	config := dataset.Config{}
	for _, p := range space {
		if dataset.Resource(p.Name) != dataset.Memory {
			continue
		}
		largest := slices.MaxFunc(p.Levels, dataset.Value.Compare).Float()
		if p.Name == s.Domains[0].Label.Prefix()+dataset.Memory {
			largest = max(largest, loadingMemory.MiB())
		}
		config[p.Name] = dataset.Number(largest)
	}
	return config
}

func (t *guestTestbed) Start(ctx context.Context, request testbed.Request) (testbed.System, error) {
	config := request.Config
	if config == nil {
		config = t.spec.roomy(t.demand.Space)
	}
	plan := boot{sizes: t.spec.limits(config)}
	if database := request.Database; database != nil {
		plan.engine, plan.settings, plan.from = t.engine(*database), database.Settings, t.snapshot(*database)
	} else {
		plan.work = request.Dir
	}
	g, err := t.boot(ctx, plan)
	if err != nil {
		return nil, err
	}
	return g, nil
}
