package experiment

import (
	"cmp"
	"slices"
	"time"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/sampling"
	"harness/internal/record"
)

func (e *Experiment) readSampling(n node) {
	s := Sampling{Strategy: e.Defaults.Strategy}
	n.read(fields{
		"strategy": func(n node) {
			s.Strategy = oneOf(n, record.Grid, record.Random, record.Latin, record.Mapping, record.Ensemble)
		},
		"sampler":      func(n node) { s.Sampler = oneOf(n, sampling.Variance, sampling.Bins) },
		"legacy":       func(n node) { s.Legacy = n.texts() },
		"templates":    func(n node) { s.Templates = n.texts() },
		"packing":      func(n node) { s.Packing = e.readPacking(n) },
		"target_error": func(n node) { s.Goal.TargetError = n.percentage() },
		"budget": func(n node) {
			n.read(fields{
				"samples": func(n node) { s.Goal.Samples = n.integer(1, dataset.MaxConfigurations) },
				"time":    func(n node) { s.Goal.Time = n.duration(time.Second) },
			})
		},
	})
	n.check(s.Goal.Check(s.Strategy))
	if s.Sampler != "" && s.Strategy != record.Mapping {
		n.get("sampler").fail("only the mapping strategy has a sampler")
	}
	if s.Packing != nil && (!s.Strategy.Modeled() || s.Sampler == sampling.Bins) {
		n.get("packing").fail("only the mapping and ensemble strategies choose samples for one, and not with the bins sampler")
	}
	if s.Strategy == record.Mapping {
		s.Sampler = cmp.Or(s.Sampler, sampling.Sampler(e.Defaults.Sampler))
	}
	e.Sampling = s
}

// readPacking reads the host that samples are to be chosen for.
func (e *Experiment) readPacking(n node) *sampling.Host {
	host := &sampling.Host{Direction: modeling.Maximize}
	if e.Direction(e.Metric) == dataset.Lower {
		host.Direction = modeling.Minimize
	}
	n.read(fields{
		"tenants": func(n node) { host.Tenants = n.integer(1, packing.MaxTenants) },
		"capacity": func(n node) {
			n.entries(func(name string, amount node) {
				if i := slices.Index(e.Space.Names(), name); i < 0 || e.Space[i].Categorical() {
					amount.fail("is not a number of the space; " + suggest(name, e.Space.Names()))
					return
				}
				read, builtIn := e.builtInReaders()[name]
				if !builtIn {
					read = plainLevel
				}
				host.Capacity = append(host.Capacity, packing.Resource{Name: name, Amount: read(amount).Float()})
			})
		},
	})
	if host.Tenants == 0 || len(host.Capacity) == 0 {
		n.fail("needs tenants and a capacity, such as {tenants: 4, capacity: {cpu: 100%, io: 48MiB/s}}")
	} else if n.doc.err == nil {
		n.check(host.Check(e.Configs))
	}
	return host
}
