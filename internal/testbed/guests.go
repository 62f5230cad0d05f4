package testbed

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

	"github.com/go-sql-driver/mysql"

	"harness/internal/actuator"
	"harness/internal/actuator/virt"
	"harness/internal/quantity"
	"harness/internal/record"
)

const guestsFolder = "guests"

// ErrChanged says that runs would no longer be of the same guests.
var ErrChanged = errors.New("an image or the XML of the testbed has changed since the campaign began; measure under a new name, with this dataset as its legacy")

// Boot is what one boot of a blueprint is for.
type Boot struct {
	// Sizes has each domain's memory, vCPUs and cpuset.
	Sizes []actuator.Limits
	// Server, if set, is offered to the first guest as an option file.
	Server *Settings
	// Work, if set, is a folder that the first guest gets a copy of, as a disk.
	Work string
}

// Guests is a testbed's running domains, in the file's order. The first runs the workload.
type Guests struct {
	Domains   []*virt.Domain
	blueprint *Blueprint
	dir       string
	server    netip.AddrPort
}

func domainDir(parent string, domain int) string { return filepath.Join(parent, strconv.Itoa(domain)) }

// Boot runs use on freshly started guests, and always removes them with their
// overlays. An error from use comes back as a fault, with the end of the console logs.
func (b *Blueprint) Boot(ctx context.Context, boot Boot, use func(*Guests) error) (err error) {
	if stamp, _ := b.stamps(); stamp != b.Stamp {
		return ErrChanged
	}
	g := &Guests{blueprint: b, dir: b.machine.scratch(guestsFolder)}
	defer func() {
		for _, domain := range g.Domains {
			err = errors.Join(err, domain.Remove())
		}
		err = errors.Join(err, remove(g.dir))
	}()
	if err := g.start(ctx, boot); err != nil {
		return err
	}
	if err = use(g); err == nil || ctx.Err() != nil {
		return err
	}
	return g.diagnose(err)
}

func (g *Guests) start(ctx context.Context, boot Boot) error {
	b := g.blueprint
	networks, err := virt.Wire(len(b.definitions), boot.Server != nil)
	if err != nil {
		return err
	}
	g.server = networks[0].Server
	var hosts strings.Builder
	for i, domain := range b.testbed.Domains {
		fmt.Fprintln(&hosts, networks[i].Address(), domain.Name)
	}
	for i, domain := range b.testbed.Domains {
		spec := virt.Spec{
			Name: domain.Name, Dir: domainDir(g.dir, i), KVM: !b.Emulated, Size: boot.Sizes[i], Network: networks[i],
			Files: map[string]string{"name": domain.Name, "hosts": hosts.String()},
		}
		// QEMU's user may pass through these folders, and libvirt gives it the files.
		if err := cmp.Or(os.MkdirAll(spec.Dir, 0o711), os.Chmod(spec.Dir, 0o711), os.Chmod(g.dir, 0o711), os.Chmod(b.machine.scratch(), 0o755)); err != nil {
			return err
		}
		if i == 0 && boot.Server != nil {
			spec.Files["server.cnf"] = boot.Server.optionFile()
		}
		if i == 0 && boot.Work != "" {
			spec.WorkDisk = filepath.Join(spec.Dir, "work.img")
			if err := b.machine.makeWorkDisk(ctx, spec.WorkDisk, boot.Work); err != nil {
				return err
			}
		}
		started, err := b.machine.Domains.Start(ctx, b.definitions[i], spec)
		if err != nil {
			return domain.Explain(err)
		}
		g.Domains = append(g.Domains, started)
	}
	return nil
}

// Running is nil while every guest runs.
func (g *Guests) Running() error {
	for i, domain := range g.Domains {
		if err := domain.Running(); err != nil {
			return g.blueprint.testbed.Domains[i].Explain(err)
		}
	}
	return nil
}

// diagnose finds whether a dead guest or a lost libvirtd is behind an error.
func (g *Guests) diagnose(err error) *record.Fault {
	// A guest drops its connections a moment before libvirt knows that it has gone.
	time.Sleep(time.Second / 2)
	fault := record.AsFault(err)
	switch cause := g.Running(); {
	case errors.Is(cause, virt.ErrStopped):
		fault = &record.Fault{Kind: record.Crashed, Reason: cause.Error()}
	case cause != nil:
		fault = &record.Fault{Kind: record.Broken, Reason: cause.Error()}
	case fault.Measured() || fault.Log != "":
		return fault
	}
	for i, domain := range g.Domains {
		console := strings.TrimSpace(strings.ReplaceAll(domain.Console(LogTail/quantity.Bytes(len(g.Domains))), "\r", ""))
		fault.Log += fmt.Sprintf("-- the console of %s --\n%s\n", g.blueprint.testbed.Domains[i].Name, cmp.Or(console, "(it printed nothing)"))
	}
	return fault
}

// await tries a question until the first guest answers it.
func (g *Guests) await(ctx context.Context, what string, ask func(context.Context) error) error {
	patience := g.blueprint.testbed.BootTimeout
	for deadline := time.Now().Add(patience); ; {
		err := ask(ctx)
		if _, refused := errors.AsType[*mysql.MySQLError](err); refused {
			return fmt.Errorf("the guest's server refused the harness (%w); check testbed.account", err)
		}
		if err == nil {
			return nil
		}
		if err := cmp.Or(ctx.Err(), g.Running()); err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return &record.Fault{Kind: record.Hung, Reason: fmt.Sprintf("the guest's %s did not answer within %v of its start; read its console, or raise testbed.boot_timeout", what, patience)}
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// Server returns once the first guest's server answers a query, and has been given the settings.
func (g *Guests) Server(ctx context.Context, settings Settings) (*Client, error) {
	config, account := mysql.NewConfig(), g.blueprint.testbed.Account
	config.Net, config.Addr, config.User, config.Passwd = "tcp", g.server.String(), account.User, account.Password
	client, err := newClient(config)
	if err != nil {
		return nil, err
	}
	// Until the guest's card is up, the forward takes a connection and sits on it. A server
	// counts each one that is given up against the host, so they must not be too many.
	const greeting = 2 * time.Second
	err = g.await(ctx, "database", func(ctx context.Context) error {
		short, cancel := context.WithTimeout(ctx, greeting)
		defer cancel()
		return client.control.PingContext(short)
	})
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, startTimeout)
		defer cancel()
		if err = client.readVariables(ctx); err == nil {
			err = client.Adopt(ctx, settings)
		}
	}
	if err != nil {
		client.Close()
		return nil, err
	}
	return client, nil
}

// shutDown goes in order, since the first guest may keep its files on a later one.
func (g *Guests) shutDown(ctx context.Context) error {
	const patience = 10 * time.Minute
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("the guest did not power off within %v; it must obey the power button or run qemu-guest-agent", patience))
	defer cancel()
	for i, domain := range g.Domains {
		if err := domain.ShutDown(ctx); err != nil {
			return g.blueprint.testbed.Domains[i].Explain(err)
		}
	}
	return nil
}
