package libvirt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"harness/internal/actuator"
	"harness/internal/actuator/virt"
	"harness/internal/engine"
	"harness/internal/process"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
)

const guestsFolder = "guests"

// A boot is what one start of a blueprint is for.
type boot struct {
	// sizes has each domain's limits, of which only the standing ones are applied.
	sizes []actuator.Limits
	// from, if set, has overlays to start from.
	from testbed.Snapshot
	// engine, if set, is of the server that the first guest starts. The guest is offered the settings as a file.
	engine   engine.Engine
	settings engine.Settings
	// work, if set, is a folder that the first guest gets a copy of, as a disk.
	work string
}

// guests is a testbed's running domains, in the file's order. The first runs the workload.
type guests struct {
	*blueprint
	domains   []*virt.Domain
	actuators []testbed.Actuator
	dir       string
	server    engine.Server
}

func domainDir(parent string, domain int) string { return filepath.Join(parent, strconv.Itoa(domain)) }

// boot returns once any server answers. Unless it fails, the caller must Close the guests.
func (b *blueprint) boot(ctx context.Context, plan boot) (*guests, error) {
	if stamp, _ := b.stamps(); stamp != b.stamp {
		return nil, testbed.ErrChanged
	}
	g := &guests{blueprint: b, dir: b.site.Machine.Scratch(guestsFolder)}
	address, err := g.start(ctx, plan)
	if err != nil {
		return nil, errors.Join(err, g.remove())
	}
	if plan.engine == nil {
		return g, nil
	}
	if err := g.connect(ctx, plan, address); err != nil {
		return nil, g.Close(ctx, err)
	}
	return g, nil
}

func (g *guests) start(ctx context.Context, plan boot) (server netip.AddrPort, err error) {
	var offered engine.Guest
	if plan.engine != nil {
		offered = plan.engine.Guest(plan.settings)
	}
	networks, err := virt.Wire(len(g.definitions), offered.Port)
	if err != nil {
		return server, err
	}
	var hosts strings.Builder
	for i, domain := range g.spec.Domains {
		fmt.Fprintln(&hosts, networks[i].Address(), domain.Name)
	}
	machine := g.site.Machine
	for i, domain := range g.spec.Domains {
		spec := virt.Spec{
			Name: machine.DomainName(domain.Name), Dir: domainDir(g.dir, i), KVM: !g.emulated, Size: plan.sizes[i], Network: networks[i], CountsRequests: g.limitsOperations,
			Files: map[string]string{"name": domain.Name, "hosts": hosts.String()},
		}
		// QEMU's user may pass through these folders, and libvirt gives it the files.
		if err := cmp.Or(os.MkdirAll(spec.Dir, 0o711), os.Chmod(spec.Dir, 0o711), os.Chmod(g.dir, 0o711), os.Chmod(machine.Scratch(), 0o755)); err != nil {
			return server, err
		}
		if i == 0 && plan.engine != nil {
			spec.Files[offered.File] = offered.Text
		}
		if i == 0 && plan.work != "" {
			spec.WorkDisk = filepath.Join(spec.Dir, "work.img")
			if err := makeWorkDisk(ctx, machine, spec.WorkDisk, plan.work); err != nil {
				return server, err
			}
		}
		definition := g.definitions[i]
		if plan.from != "" {
			definition = definition.After(domainDir(string(plan.from), i))
		}
		if err := g.add(ctx, domain.Label, definition, spec); err != nil {
			return server, domain.Label.Explain(err)
		}
	}
	return networks[0].Server, awaitLinks(networks[0])
}

func awaitLinks(network virt.Network) error {
	for deadline := time.Now().Add(10 * time.Second); !network.Linked(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return errors.New("the guests could not connect to each other; under AppArmor, add `unix addr=@harness-*,` to its local abstractions/libvirt-qemu")
		}
	}
	return nil
}

func (g *guests) add(ctx context.Context, label testbed.Domain, definition *virt.Definition, spec virt.Spec) error {
	started, err := g.site.Machine.Domains.Start(ctx, definition, spec)
	if err != nil {
		return err
	}
	g.domains = append(g.domains, started)
	size, err := started.Size()
	limits := spec.Size
	limits.VCPUs = cmp.Or(limits.VCPUs, size.VCPUs)
	g.actuators = append(g.actuators, testbed.Actuator{Limiter: started, Domain: label, Limits: limits})
	return err
}

func (g *guests) Actuators() []testbed.Actuator { return g.actuators }
func (g *guests) Server() engine.Server         { return g.server }
func (g *guests) Dir() string                   { return guestWork }
func (g *guests) Opened() []process.OpenedFile  { return nil }

func (g *guests) Reconfigure(testbed.Request) error { return testbed.ErrNeedsRestart }

// Close removes the guests with their overlays. An error comes back as a fault, with the end of the console logs.
func (g *guests) Close(ctx context.Context, cause error) error {
	if cause != nil && ctx.Err() == nil {
		cause = g.diagnose(cause)
	}
	if g.server != nil {
		g.server.Close()
	}
	return errors.Join(cause, g.remove())
}

func (g *guests) remove() (err error) {
	for _, domain := range g.domains {
		err = errors.Join(err, domain.Remove())
	}
	return errors.Join(err, g.site.Machine.ClearWorkspace(guestsFolder))
}

// running is nil while every guest runs.
func (g *guests) running() error {
	for i, domain := range g.domains {
		if err := domain.Running(); err != nil {
			return g.spec.Domains[i].Label.Explain(err)
		}
	}
	return nil
}

// diagnose finds whether a dead guest or a lost libvirtd is behind an error.
func (g *guests) diagnose(err error) *record.Fault {
	// A guest drops its connections a moment before libvirt knows that it has gone.
	time.Sleep(time.Second / 2)
	fault := record.AsFault(err)
	switch cause := g.running(); {
	case errors.Is(cause, virt.ErrStopped):
		fault = &record.Fault{Kind: record.Crashed, Reason: cause.Error()}
	case cause != nil:
		fault = &record.Fault{Kind: record.Broken, Reason: cause.Error()}
	case fault.Measured() || fault.Log != "":
		return fault
	}
	for i, domain := range g.domains {
		console := strings.TrimSpace(strings.ReplaceAll(domain.Console(testbed.LogTail/quantity.Bytes(len(g.domains))), "\r", ""))
		fault.Log += fmt.Sprintf("-- the console of %s --\n%s\n", g.spec.Domains[i].Name, cmp.Or(console, "(it printed nothing)"))
	}
	return fault
}

// await asks a question until the first guest answers it.
func (g *guests) await(ctx context.Context, what string, ask func(context.Context) (answered bool, err error)) error {
	for deadline := time.Now().Add(g.spec.BootTimeout); ; time.Sleep(50 * time.Millisecond) {
		if answered, err := ask(ctx); answered || err != nil {
			return err
		}
		if err := cmp.Or(ctx.Err(), g.running()); err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return &record.Fault{Kind: record.Hung, Reason: fmt.Sprintf(
				"the guest's %s did not answer within %v of its start; read its console, or raise testbed.boot_timeout", what, g.spec.BootTimeout)}
		}
	}
}

// connect returns once the first guest's server answers a query, and has the settings.
func (g *guests) connect(ctx context.Context, plan boot, address netip.AddrPort) (err error) {
	if g.server, err = plan.engine.OnPort(address, g.spec.Account); err != nil {
		return err
	}
	// Until the guest's card is up, the forward takes a connection and sits on it. A server
	// counts each one that is given up against the host, so they must not be too many.
	const greeting = 2 * time.Second
	err = g.await(ctx, "database", func(ctx context.Context) (bool, error) {
		short, cancel := context.WithTimeout(ctx, greeting)
		defer cancel()
		err := g.server.Ping(short)
		if plan.engine.Denied(err) {
			return false, fmt.Errorf("the guest's server refused the harness (%w); check testbed.account", err)
		}
		return err == nil, nil
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, testbed.StartTimeout)
	defer cancel()
	if err := g.server.Refresh(ctx); err != nil {
		return err
	}
	return g.server.Adopt(ctx, plan.settings)
}

// shutDown goes in order, since the first guest may keep its files on a later one.
func (g *guests) shutDown(ctx context.Context) error {
	const timeout = 10 * time.Minute
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the guest did not power off within %v; it must obey the power button or run qemu-guest-agent", timeout))
	defer cancel()
	for i, domain := range g.domains {
		if err := domain.ShutDown(ctx); err != nil {
			return g.spec.Domains[i].Label.Explain(err)
		}
	}
	return nil
}
