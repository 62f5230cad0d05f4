// Package libvirt is the testbed of virtual machines.
package libvirt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"harness/internal/actuator"
	"harness/internal/actuator/virt"
	"harness/internal/dataset"
	"harness/internal/parameter"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/section"
	"harness/internal/testbed"
)

// Kind is for the table of kinds.
func Kind() testbed.Kind {
	return testbed.Kind{Name: "libvirt", Keys: []string{"image", "xml", "domains"}, Decode: decode, Examine: examine}
}

// Spec is the testbed section.
type Spec struct {
	// Domains has at least one. The first runs the workload.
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
	// Label is its name in parameters, and is empty for a testbed that lists no domains.
	Label testbed.Domain
	// Memory and VCPUs hold where they are no parameters. Zero leaves them to the definition.
	Memory quantity.Bytes
	VCPUs  int
}

// limits is what a configuration asks of each domain.
func (s Spec) limits(config dataset.Config) (all []actuator.Limits) {
	for _, d := range s.Domains {
		own := dataset.Config{}
		for name, level := range config {
			if resource, ok := strings.CutPrefix(name, d.Label.Prefix()); ok {
				own[resource] = level
			}
		}
		limits := testbed.Limits(own)
		limits.Memory, limits.VCPUs = cmp.Or(limits.Memory, d.Memory), cmp.Or(int(own[dataset.VCPUs].Float()), d.VCPUs)
		all = append(all, limits)
	}
	return all
}

const (
	maxDomains = 8
	maxVCPUs   = 1024
)

var domainName = regexp.MustCompile(`^[a-z][a-z0-9-]{0,15}$`)

// decode takes the section's own keys for its one domain, or for what all its domains share.
func decode(n section.Node, common section.Fields, defaults record.Defaults) testbed.Spec {
	s := Spec{Account: defaults.Account, BootTimeout: defaults.BootTimeout}
	shared := Domain{Name: "guest"}
	known := shared.fields()
	maps.Copy(known, common)
	known["accelerator"] = func(n section.Node) { s.Accelerator = section.OneOf(n, KVM, Emulator) }
	known["boot_timeout"] = func(n section.Node) { s.BootTimeout = n.Duration(time.Second) }
	known["domains"] = func(section.Node) {}
	known["account"] = func(n section.Node) {
		n.Read(section.Fields{
			"user": func(n section.Node) { s.Account.User = n.Text() },
			"password": func(n section.Node) {
				s.Account.Password = n.Text()
				n.Conceal(testbed.Password)
			},
		})
	}
	n.Read(known)
	add := func(where section.Node, d Domain) {
		if d.Source.Image == "" && d.Source.XML == "" {
			where.Fail("needs an image or an xml, by its absolute path on the daemon's machine; scripts/guest builds both")
		}
		s.Domains = append(s.Domains, d)
	}
	n.Get("domains").Entries(func(name string, value section.Node) {
		switch {
		case !domainName.MatchString(name) || name == dataset.Server:
			value.Fail("cannot be a domain's name; use up to 16 small letters, digits and dashes, and not the word server")
		case len(s.Domains) == maxDomains:
			value.Fail(fmt.Sprintf("is past the limit of %d domains", maxDomains))
		}
		d := shared
		d.Name, d.Label = name, testbed.Domain(name)
		value.Read(d.fields())
		add(value, d)
	})
	if len(s.Domains) == 0 {
		add(n, shared)
	}
	return s
}

// fields is the readers of a domain's keys.
func (d *Domain) fields() section.Fields {
	own := ownReaders()
	known := section.Fields{
		"cmdline":      func(n section.Node) { d.Source.Cmdline = n.Text() },
		dataset.Memory: func(n section.Node) { d.Memory = quantity.FromMiB(own[dataset.Memory](n).Float()) },
		dataset.VCPUs:  func(n section.Node) { d.VCPUs = int(own[dataset.VCPUs](n).Float()) },
	}
	for key, path := range map[string]*string{"image": &d.Source.Image, "xml": &d.Source.XML, "kernel": &d.Source.Kernel, "initrd": &d.Source.Initrd} {
		known[key] = func(n section.Node) {
			*path = n.Text()
			if !filepath.IsAbs(*path) {
				n.Fail(fmt.Sprintf("%q is not an absolute path; the daemon opens this file, on its own machine", *path))
			}
		}
	}
	return known
}

// ownReaders is the limits of one domain.
func ownReaders() parameter.Readers {
	readers := testbed.LimitReaders()
	size := readers[dataset.Memory]
	readers[dataset.VCPUs] = parameter.Count(1, maxVCPUs)
	readers[dataset.Memory] = func(n section.Node) dataset.Value {
		level := size(n)
		if mebibytes := level.Float(); mebibytes != float64(int64(mebibytes)) {
			n.Fail(fmt.Sprintf("%s is not a whole number of MiB, as a guest's memory must be", n.Text()))
		}
		return level
	}
	return readers
}

// Offer has no peak memory, because the host cannot see how much of its memory a guest has in use.
func (s Spec) Offer() testbed.Offer {
	limits := parameter.Readers{}
	for _, domain := range s.Domains {
		for name, read := range ownReaders() {
			limits[domain.Label.Prefix()+name] = read
		}
	}
	return testbed.Offer{Limits: limits}
}

func (s Spec) Misplaced(name string) error {
	resource := name[strings.LastIndex(name, ".")+1:]
	switch {
	case name == dataset.PageCache:
		return errors.New("is for the local testbed; a guest's page cache follows from its memory")
	case ownReaders()[resource] == nil:
		return nil
	}
	var names []string
	for _, domain := range s.Domains {
		names = append(names, domain.Label.Prefix()+resource)
	}
	return errors.New("does not say which domain it limits; use " + strings.Join(names, " or "))
}
