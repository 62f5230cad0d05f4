package ensemble

import (
	"fmt"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling/template"
)

// reach says which samples share a set of coefficients. With neither bit, all in the context do.
type reach uint8

const (
	// byRegion fits each region apart, and byLevel each level of the template's sensitive parameters.
	byRegion reach = 1 << iota
	byLevel
	everywhere reach = 0
)

// wider is the reach to fall back on where there are too few samples.
func (r reach) wider() reach {
	if r == byRegion|byLevel {
		return byRegion
	}
	return everywhere
}

// member is a template that can be fitted.
type member struct {
	template.Template
	// relation is nil for the Gaussian process, which is fitted to a whole problem.
	relation *relation
	// reaches is nil for every reach that the template allows.
	reaches []reach
	// own marks an analyst's template.
	own bool
	// lastResort marks the average that stands behind the chosen members.
	lastResort bool
}

func (m *member) isProcess() bool { return m.relation == nil }

// entry is a member with one reach. Entries are what is ranked.
type entry struct {
	*member
	reach reach
}

var (
	gaussianProcess = member{Template: template.Template{Name: "B-GP"}, reaches: []reach{everywhere}}
	constant        = member{Template: template.Template{Name: "B-CNST", Relation: template.Average}, reaches: []reach{everywhere}}
)

// builtIn leaves out the analytical templates whose resources the space does not vary.
func builtIn(space dataset.Space) []member {
	varied := func(names ...string) (found []string) {
		for _, name := range names {
			// Of several domains' limits on one resource, the first stands for it.
			if i := slices.IndexFunc(space, func(p dataset.Parameter) bool {
				return dataset.Resource(p.Name) == name && len(p.Levels) > 1 && !p.Categorical()
			}); i >= 0 {
				found = append(found, space[i].Name)
			}
		}
		return found
	}
	cpu, io := varied(dataset.CPU), varied(dataset.DiskQuantum)
	if io == nil {
		io = varied(dataset.IO)
	}
	// A limit on memory bounds a cache too, but less directly.
	caches := varied(slices.Concat(dataset.WithRole(dataset.Cache), dataset.WithRole(dataset.Capacity))...)
	var members []member
	add := func(t template.Template, reaches ...reach) {
		members = append(members, member{Template: t, reaches: reaches})
	}
	if cpu != nil {
		add(template.Template{Name: "CPU-BOUND", Relation: template.Inverse, Inputs: cpu, Sensitive: caches})
	}
	if io != nil {
		add(template.Template{Name: "DISK-BOUND", Relation: template.Inverse, Inputs: io, Sensitive: caches})
	}
	// Two caches have their shape under one IO limit too.
	if io == nil && len(caches) > 1 && slices.ContainsFunc(space, func(p dataset.Parameter) bool { return p.Name == dataset.IO && !p.Categorical() }) {
		io = []string{dataset.IO}
	}
	if io != nil && caches != nil {
		add(template.Template{Name: "A-STOR", Relation: template.MemoryLatency, Inputs: slices.Concat(caches[:min(len(caches), 2)], io)})
	}
	add(template.Template{Name: "G-INV", Relation: template.InverseExponential})
	add(template.Template{Name: "G-RGN", Relation: template.Average}, byRegion)
	add(template.Template{Name: "B-LIN", Relation: template.Linear})
	add(template.Template{Name: "B-SVM", Relation: template.SVM}, everywhere)
	return append(members, constant)
}

// entries lists the chosen members with their reaches, and ends with the last resort.
func (e Ensemble) entries(space dataset.Space, s scale, extra []member) ([]entry, error) {
	var members []member
	var names []string
	for _, t := range e.Templates {
		members, names = append(members, member{Template: t, own: true}), append(names, t.Name)
	}
	for _, m := range append(builtIn(space), extra...) {
		if dataset.Index(names, m.Name) < 0 {
			members, names = append(members, m), append(names, m.Name)
		}
	}
	for _, name := range e.Members {
		if dataset.Index(names, name) < 0 {
			return nil, fmt.Errorf("there is no template %.60q for this space; %s", name, template.Nearest(name, names))
		}
	}
	members = slices.DeleteFunc(members, func(m member) bool { return e.Members != nil && dataset.Index(e.Members, m.Name) < 0 })
	members = append(members, constant)
	members[len(members)-1].lastResort = true
	var entries []entry
	for _, m := range members {
		m.relation = newRelation(m.Template, space, s)
		if m.reaches == nil {
			m.reaches = []reach{everywhere, byRegion}
			if len(m.Sensitive) > 0 {
				m.reaches = append(m.reaches, byLevel, byRegion|byLevel)
			}
		}
		for _, r := range m.reaches {
			entries = append(entries, entry{&m, r})
		}
	}
	return entries, nil
}
