package experiment

import (
	"cmp"
	"slices"
	"time"

	"harness/internal/dataset"
	"harness/internal/modeling/compare"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/sampling"
	"harness/internal/parameter"
	"harness/internal/record"
	"harness/internal/section"
	"harness/internal/suggest"
)

func (p *parser) readSampling(n section.Node) {
	s := Sampling{Strategy: p.Defaults.Strategy}
	n.Read(section.Fields{
		"strategy": func(n section.Node) {
			s.Strategy = section.OneOf(n, record.Grid, record.Random, record.Latin, record.Mapping, record.Ensemble, record.Compare)
		},
		"sampler":      func(n section.Node) { s.Sampler = section.OneOf(n, sampling.Variance, sampling.Bins) },
		"legacy":       func(n section.Node) { s.Legacy = n.Texts() },
		"templates":    func(n section.Node) { s.Templates = n.Texts() },
		"packing":      func(n section.Node) { s.Packing = p.readPacking(n) },
		"target_error": func(n section.Node) { s.Goal.TargetError = n.Percentage() },
		"by":           func(n section.Node) { s.By = section.OneOf(n, p.Space.Names()...) },
		"threshold":    func(n section.Node) { s.Threshold = n.Percentage() },
		"budget": func(n section.Node) {
			n.Read(section.Fields{
				"samples": func(n section.Node) { s.Goal.Samples = n.Integer(1, dataset.MaxConfigurations) },
				"time":    func(n section.Node) { s.Goal.Time = n.Duration(time.Second) },
			})
		},
	})
	n.Check(s.Goal.Check(s.Strategy))
	if s.Sampler != "" && s.Strategy != record.Mapping {
		n.Get("sampler").Fail("only the mapping strategy has a sampler")
	}
	if s.Packing != nil && (!s.Strategy.Modeled() || s.Sampler == sampling.Bins) {
		n.Get("packing").Fail("only the mapping and ensemble strategies choose samples for one, and not with the bins sampler")
	}
	if s.Strategy == record.Mapping {
		s.Sampler = cmp.Or(s.Sampler, sampling.Sampler(p.Defaults.Sampler))
	}
	p.Sampling = s
	if s.Strategy == record.Compare {
		p.completeComparison(n)
	} else if s.By != "" || s.Threshold != 0 {
		n.Fail("by and threshold are for strategy: compare")
	}
}

// completeComparison takes the only parameter that varies for the compared one, if the file names none.
func (p *parser) completeComparison(n section.Node) {
	s := &p.Sampling
	varying := slices.DeleteFunc(slices.Clone(p.Space), func(each dataset.Parameter) bool { return len(each.Levels) < 2 })
	if s.By == "" && len(varying) == 1 {
		s.By = varying[0].Name
	}
	s.Threshold = cmp.Or(s.Threshold, p.Defaults.Threshold)
	at := slices.Index(varying.Names(), s.By)
	if at < 0 {
		n.Fail("compare needs by, which names a parameter of the space with two levels or more")
		return
	}
	levels := map[string]int{}
	for _, config := range p.Configs {
		levels[compare.Rest(config, s.By).Key()]++
	}
	switch {
	case len(levels)*len(varying[at].Levels) != len(p.Configs):
		n.Get("by").Fail("the constraints leave some configuration without every level of " + s.By + ", so it has no pair; change them")
	case len(s.Legacy)+len(s.Templates) > 0:
		n.Fail("compare measures every configuration and fits no model; remove legacy and templates")
	}
}

// readPacking reads the host that samples are to be chosen for.
func (p *parser) readPacking(n section.Node) *sampling.PackingGoal {
	host := &sampling.PackingGoal{Direction: p.Direction(p.Metric)}
	n.Read(section.Fields{
		"tenants": func(n section.Node) { host.Tenants = n.Integer(1, packing.MaxTenants) },
		"capacity": func(n section.Node) {
			n.Entries(func(name string, amount section.Node) {
				if i := slices.Index(p.Space.Names(), name); i < 0 || p.Space[i].Categorical() {
					amount.Fail("is not a number of the space; " + suggest.Nearest(name, p.Space.Names()))
					return
				}
				read, builtIn := p.builtInReaders()[name]
				if !builtIn {
					read = parameter.Plain
				}
				host.Capacity = append(host.Capacity, packing.Resource{Name: name, Amount: read(amount).Float()})
			})
		},
	})
	if host.Tenants == 0 || len(host.Capacity) == 0 {
		n.Fail("needs tenants and a capacity, such as {tenants: 4, capacity: {cpu: 100%, io: 48MiB/s}}")
	} else if n.Err() == nil {
		n.Check(host.Check(p.Configs))
	}
	return host
}
