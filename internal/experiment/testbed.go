package experiment

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"harness/internal/actuator"
	"harness/internal/actuator/virt"
	"harness/internal/dataset"
	"harness/internal/quantity"
	"harness/internal/record"
)

// Testbed is the system under test.
type Testbed struct {
	// Server is the local database server's program, or empty to look for one.
	Server string
	// Settings are server variables that hold for every trial.
	Settings map[string]dataset.Value

	// Domains is empty for the local testbed. The first runs the workload.
	Domains     []Domain
	Accelerator Accelerator
	Account     record.Account
	BootTimeout time.Duration
}

// Accelerator says how guests are run. The zero value takes KVM where it works.
type Accelerator string

// The accelerators.
const (
	KVM      Accelerator = "kvm"
	Emulator Accelerator = "emulator"
)

// Domain is one virtual machine of a testbed.
type Domain struct {
	Name   string
	Source virt.Source
	// Prefix starts the names of its parameters. It is empty for a testbed that lists no domains.
	Prefix string
	// Memory and VCPUs hold where they are no parameters. Zero leaves them to the definition.
	Memory quantity.Bytes
	VCPUs  int
}

// Explain names the domain in an error, where the file does.
func (d Domain) Explain(err error) error {
	if d.Prefix == "" {
		return err
	}
	return fmt.Errorf("domain %s: %w", d.Name, err)
}

// Limits is what a configuration asks of the domain.
func (d Domain) Limits(config dataset.Config) actuator.Limits {
	own := dataset.Config{}
	for name, level := range config {
		if resource, ok := strings.CutPrefix(name, d.Prefix); ok {
			own[resource] = level
		}
	}
	limits := Limits(own)
	limits.Memory, limits.VCPUs = cmp.Or(limits.Memory, d.Memory), cmp.Or(int(own[dataset.VCPUs].Float()), d.VCPUs)
	return limits
}

const (
	maxDomains = 8
	maxVCPUs   = 1024
)

func (e *Experiment) readTestbed(n node) {
	t := &e.Testbed
	t.Settings = map[string]dataset.Value{}
	known := fields{
		"kind": func(node) {},
		"settings": func(n node) {
			n.entries(func(name string, value node) {
				value.check(checkVariable(name))
				t.Settings[name] = plainLevel(value)
			})
		},
	}
	if kind := n.get("kind"); kind.present() && oneOf(kind, "local", "libvirt") == "libvirt" {
		t.Account, t.BootTimeout = e.Defaults.Account, e.Defaults.BootTimeout
		t.readLibvirt(n, known)
	} else {
		for _, key := range []string{"image", "xml", "domains"} {
			if stray := n.get(key); stray.present() {
				stray.fail("is for virtual machines; add kind: libvirt")
			}
		}
		known["server"] = func(n node) { t.Server = n.text() }
		n.read(known)
	}
	e.warnUnlessTPCC(n, "server", "settings", "account")
}

var domainName = regexp.MustCompile(`^[a-z][a-z0-9-]{0,15}$`)

// readLibvirt takes the testbed's own keys for its one domain, or for what all its domains share.
func (t *Testbed) readLibvirt(n node, known fields) {
	known["accelerator"] = func(n node) { t.Accelerator = oneOf(n, KVM, Emulator) }
	known["boot_timeout"] = func(n node) { t.BootTimeout = n.duration(time.Second) }
	known["domains"] = func(node) {}
	known["account"] = func(n node) {
		n.read(fields{"user": func(n node) { t.Account.User = n.text() }, "password": func(n node) { t.Account.Password = n.text() }})
	}
	shared := Domain{Name: "guest"}
	n.read(shared.fields(known))
	add := func(where node, d Domain) {
		if d.Source.Image == "" && d.Source.XML == "" {
			where.fail("needs an image or an xml, by its absolute path on the daemon's machine; scripts/guest builds both")
		}
		t.Domains = append(t.Domains, d)
	}
	n.get("domains").entries(func(name string, value node) {
		switch {
		case !domainName.MatchString(name) || name+"." == ServerPrefix:
			value.fail("cannot be a domain's name; use up to 16 small letters, digits and dashes, and not the word server")
		case len(t.Domains) == maxDomains:
			value.fail(fmt.Sprintf("is past the limit of %d domains", maxDomains))
		}
		d := shared
		d.Name, d.Prefix = name, name+"."
		value.read(d.fields(fields{}))
		add(value, d)
	})
	if len(t.Domains) == 0 {
		add(n, shared)
	}
}

// fields adds the readers of a domain's keys.
func (d *Domain) fields(known fields) fields {
	for key, path := range map[string]*string{"image": &d.Source.Image, "xml": &d.Source.XML, "kernel": &d.Source.Kernel, "initrd": &d.Source.Initrd} {
		known[key] = func(n node) {
			if *path = n.text(); !filepath.IsAbs(*path) {
				n.fail(fmt.Sprintf("%q is not an absolute path; the daemon opens this file, on its own machine", *path))
			}
		}
	}
	known["cmdline"] = func(n node) { d.Source.Cmdline = n.text() }
	known[dataset.Memory] = func(n node) { d.Memory = quantity.FromMiB(guestMemoryLevel(n).Float()) }
	known[dataset.VCPUs] = func(n node) { d.VCPUs = int(vcpusLevel(n).Float()) }
	return known
}

func vcpusLevel(n node) dataset.Value { return dataset.Number(float64(n.integer(1, maxVCPUs))) }

func guestMemoryLevel(n node) dataset.Value {
	level := sizeLevel(n)
	if mebibytes := level.Float(); mebibytes != float64(int64(mebibytes)) {
		n.fail(fmt.Sprintf("%s is not a whole number of MiB, as a guest's memory must be", n.text()))
	}
	return level
}

// limitReaders maps each parameter that is a limit of this testbed to the reader of its levels.
func (t Testbed) limitReaders() map[string]func(node) dataset.Value {
	if len(t.Domains) == 0 {
		return resources()
	}
	own := resources()
	own[dataset.VCPUs], own[dataset.Memory] = vcpusLevel, guestMemoryLevel
	readers := map[string]func(node) dataset.Value{}
	for _, domain := range t.Domains {
		for name, read := range own {
			readers[domain.Prefix+name] = read
		}
	}
	return readers
}

// misplaced explains a limit that names no domain of the testbed, and is otherwise empty.
func (t Testbed) misplaced(name string) string {
	resource := name[strings.LastIndex(name, ".")+1:]
	switch {
	case len(t.Domains) == 0:
		return ""
	case name == dataset.PageCache:
		return "is for the local testbed; a guest's page cache follows from its memory"
	case resources()[resource] == nil && resource != dataset.VCPUs:
		return ""
	}
	var names []string
	for _, domain := range t.Domains {
		names = append(names, domain.Prefix+resource)
	}
	return "does not say which domain it limits; use " + strings.Join(names, " or ")
}

// prefixes lists the ways in which the name of a limit may start.
func (t Testbed) prefixes() []string {
	all := []string{""}
	for _, domain := range t.Domains {
		all = append(all, domain.Prefix)
	}
	return slices.Compact(all)
}
