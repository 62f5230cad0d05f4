package experiment

import (
	"fmt"
	"slices"

	"harness/internal/dataset"
	"harness/internal/parameter"
	"harness/internal/record"
	"harness/internal/section"
	"harness/internal/suggest"
)

// readAllocations makes them the levels of the experiment's one parameter.
func (p tenancyParser) readAllocations(n section.Node) {
	t, levels := p.Tenancy, dataset.Parameter{Name: record.AllocationParameter}
	n.Entries(func(name string, shares section.Node) {
		if checkTenantName(shares, name); len(t.Allocations) == maxAllocations {
			n.Fail(fmt.Sprintf("has more than the limit of %d", maxAllocations))
		}
		t.Allocations = append(t.Allocations, p.readAllocation(name, shares))
		levels.Levels = append(levels.Levels, dataset.Category(name))
	})
	if len(t.Allocations) == 0 {
		n.Fail("is empty; give one, as in {even: {shop: {cpu: 50%}, blog: {cpu: 50%}}}")
	}
	for name, own := range p.own {
		if len(own.Configs) == 0 {
			n.Fail("leave out tenant " + name + "; give it a share, or remove it")
		}
	}
	p.Space = dataset.Space{levels}
	p.Configs = p.Space.Configs()
}

func (p tenancyParser) readAllocation(name string, n section.Node) record.Allocation {
	a, fields := record.Allocation{Name: name}, section.Fields{}
	for _, tenant := range p.Tenancy.Tenants {
		fields[tenant.Name] = func(n section.Node) {
			share := record.Share{Tenant: tenant.Name}
			if own := p.own[tenant.Name]; own != nil {
				share.Config = own.readShare(n)
			}
			a.Shares = append(a.Shares, share)
		}
	}
	if n.Read(fields); len(a.Shares) == 0 {
		n.Fail("has no tenant")
	}
	for resource, amount := range p.Tenancy.Capacity {
		used := 0.0
		for _, share := range a.Shares {
			level, limited := share.Config[resource]
			if used += level.Float(); !limited && p.own[share.Tenant] != nil {
				n.Fail(fmt.Sprintf("cannot give tenant %s a share of %s, which is no parameter of its campaign; add it there, or remove it from the capacity", share.Tenant, resource))
			}
		}
		// Thirds of an amount are rounded.
		const rounding = 1e-6
		if used > amount.Float()*(1+rounding) {
			n.Fail(fmt.Sprintf("gives out %s=%.6g, and the capacity is %v", resource, used, amount))
		}
	}
	return a
}

// readShare adds a configuration to a tenant's experiment. A parameter that has one level there may be left out.
func (p *parser) readShare(n section.Node) dataset.Config {
	config, fields := dataset.Config{}, section.Fields{}
	for i, each := range p.Space {
		fields[each.Name] = func(n section.Node) { config[each.Name] = p.readLevel(&p.Space[i], n) }
	}
	n.Read(fields)
	for _, each := range p.Space {
		if _, given := config[each.Name]; given {
			continue
		}
		if config[each.Name] = each.Levels[0]; slices.Contains(p.varied, each.Name) {
			n.Fail(fmt.Sprintf("needs a level of %s, such as %s", each.Name, each.Typed[0]))
		}
	}
	p.Configs = append(p.Configs, config)
	return config
}

// readLevel takes any of a parameter's levels and, for an amount, also one that its campaign did not have.
func (p *parser) readLevel(of *dataset.Parameter, n section.Node) dataset.Value {
	if i := slices.Index(of.Typed, n.Text()); i >= 0 {
		return of.Levels[i]
	}
	read, builtIn := p.builtInReaders()[of.Name]
	if !builtIn {
		read = parameter.Plain
	}
	level := read(n)
	switch {
	case slices.Contains(of.Levels, level):
	case of.Categorical() || level.Kind() != of.Levels[0].Kind():
		n.Fail(fmt.Sprintf("%q is not a level of its campaign; %s", n.Text(), suggest.Nearest(n.Text(), of.Typed)))
	default:
		of.Levels, of.Typed = append(of.Levels, level), append(of.Typed, n.Text())
	}
	return level
}

func (p tenancyParser) readPredicted(n section.Node) {
	allocations := section.Fields{}
	for _, a := range p.Tenancy.Allocations {
		shares := section.Fields{}
		for i, share := range a.Shares {
			shares[share.Tenant] = func(n section.Node) { a.Shares[i].Predicted = new(n.Number()) }
		}
		allocations[a.Name] = func(n section.Node) { n.Read(shares) }
	}
	n.Read(allocations)
}
