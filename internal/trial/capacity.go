package trial

import (
	"fmt"
	"time"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/parameter"
	"harness/internal/quantity"
	"harness/internal/record"
)

// A demand is what some tenants may take of a host.
type demand struct {
	cpu, drivers quantity.Cores
	memory       quantity.Bytes
	quanta       time.Duration
}

// demandOf adds up a configuration's domains. A pool and a cache lie within a limit on memory, where there is one.
func demandOf(config dataset.Config) (d demand) {
	var caches quantity.Bytes
	for name, level := range config {
		switch dataset.Resource(name) {
		case dataset.CPU:
			d.cpu += quantity.Cores(level.Float())
		case dataset.Memory:
			d.memory += parameter.Size(config, name)
		case dataset.BufferPool, dataset.PageCache:
			caches += parameter.Size(config, name)
		case dataset.DiskQuantum:
			d.quanta += parameter.Span(config, name)
		}
	}
	d.memory = max(d.memory, caches)
	return d
}

// checkCapacity refuses an allocation or a capacity that promises more than the host has, once the drivers have their part.
func checkCapacity(host record.Host, tenancy record.Tenancy, sources map[string]record.TenantSource) error {
	capacity := demandOf(tenancy.Capacity)
	for _, a := range tenancy.Allocations {
		var all demand
		for _, share := range a.Shares {
			own := demandOf(share.Config)
			all.drivers += sources[tenancy.Tenant(share.Tenant).Campaign].Driver.Beside(own.cpu)
			all.cpu, all.memory, all.quanta = all.cpu+own.cpu, all.memory+own.memory, all.quanta+own.quanta
		}
		if err := all.fits(host); err != nil {
			return fmt.Errorf("allocation %s %w", a.Name, err)
		}
		capacity.drivers = max(capacity.drivers, all.drivers)
	}
	if err := capacity.fits(host); err != nil {
		return fmt.Errorf("the capacity %w", err)
	}
	return nil
}

func (d demand) fits(host record.Host) error {
	// The daemon takes a little whatever it drives.
	const slack = 0.01
	switch cores := quantity.Cores(host.Cores); {
	case d.cpu+d.drivers > cores*(1+slack):
		return fmt.Errorf("needs %.3g cores, and %.2g more for the drivers, where this host has %d; share out less cpu", d.cpu, d.drivers, host.Cores)
	case d.memory > host.Memory:
		return fmt.Errorf("needs %v of memory, where this host has %v; share out less", d.memory, host.Memory)
	case d.quanta > actuator.DiskRound:
		return fmt.Errorf("needs the disk for %v of each %v; share out less %s", d.quanta, actuator.DiskRound, dataset.DiskQuantum)
	}
	return nil
}
