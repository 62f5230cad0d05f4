package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/sampling"
	"harness/internal/modeling/study"
	"harness/internal/remedy"
	"harness/internal/report/chart"
)

func (s *surface) packing(ctx context.Context) (*section, error) {
	if len(s.fitted.Options) == 0 && s.Host == nil {
		return nil, ctx.Err()
	}
	if host := cmp.Or(s.Host, s.Recipe.Packing); host != nil {
		return s.hostPacking(ctx, *host)
	}
	packed, ok := s.examplePacking(ctx, s.fitted.Options)
	if !ok {
		return nil, ctx.Err()
	}
	out := s.showPacking(packed)
	out.Lead = "An example: " + out.Lead
	out.Notes = append(out.Notes, "This host has the space's highest levels. To pack another, give harnessctl report --tenants and --capacity.")
	return out, nil
}

// hostPacking divides a host as pack does. A campaign's own host that no longer fits must not cost it the whole report.
func (s *surface) hostPacking(ctx context.Context, host sampling.PackingGoal) (*section, error) {
	if s.Brief {
		return nil, ctx.Err()
	}
	p := packing.Problem{Tenants: packing.Alike(host.Tenants, s.fitted.Options), Capacity: host.Capacity, Direction: host.Direction, Seed: s.Recipe.Seed}
	packed, err := study.Pack(ctx, p, s.axes)
	switch {
	case err == nil:
		return s.showPacking(packed), nil
	case s.Host != nil:
		return nil, err
	}
	return &section{ID: "packing", Title: "Packing", Lead: "The campaign's host cannot be packed: " + err.Error() + "."}, ctx.Err()
}

// examplePacking divides the highest level of each resource among a few tenants, where that is possible.
func (s *surface) examplePacking(ctx context.Context, options []modeling.Option) (packing.Packing, bool) {
	const mostOptions = 5000
	p := packing.Problem{Direction: s.Direction, Seed: s.Recipe.Seed}
	for _, axis := range s.axes {
		if dataset.UsesUpHost(axis.Name) && !axis.Categorical() {
			p.Capacity = append(p.Capacity, packing.Resource{Name: axis.Name, Amount: axis.Levels[len(axis.Levels)-1].Float()})
		}
	}
	if s.Brief || s.Direction == "" || len(p.Capacity) == 0 || len(options) > mostOptions {
		return packing.Packing{}, false
	}
	for _, tenants := range []int{4, 2} {
		p.Tenants = packing.Alike(tenants, options)
		if packed, err := packing.Solve(ctx, p); err == nil {
			return packed, true
		}
	}
	return packing.Packing{}, false
}

func (s *surface) showPacking(p packing.Packing) *section {
	host := dataset.Config{}
	var resources []string
	for _, r := range p.Capacity {
		resources, host[r.Name] = append(resources, r.Name), dataset.Number(r.Amount)
	}
	goal := "greatest"
	if p.Direction == dataset.Lower {
		goal = "least"
	}
	out := &section{
		ID: "packing", Title: "Packing",
		Lead:    fmt.Sprintf("%s of this workload share %s, for the %s total %s.", count(len(p.Shares), "tenant"), s.describe(resources, host), goal, s.Target.Metric),
		Figures: []figure{s.totals(p), s.shares(p)},
		Notes:   append(remedy.Texts(p.Warnings), "Each tenant is taken to perform as it did alone under the same limits. harnessctl pack --verify measures them together."),
	}
	if own := s.unshared(resources); own != "" {
		out.Lead += " Each has " + own + " to itself."
	}
	t := s.configTable("Tenants", len(p.Shares), append(numbers(s.Target.Metric, "90% low", "90% high"), column{Name: "basis"}, column{unsteadyColumn, "number"})...)
	t.Columns = slices.Insert(t.Columns, 0, column{Name: "tenant"})
	for _, share := range p.Shares {
		c := s.byKey[share.Config.Key()]
		r := s.configRow(c, c.spell(share.Value), c.spell(share.Low), c.spell(share.High), string(share.Basis), c.unsteady())
		t.add(row{Cells: slices.Insert(r.Cells, 0, share.Tenant)})
	}
	out.Tables = []table{withoutEmptyColumns(t)}
	return out
}

// unshared describes the resources that have one level throughout and are no part of the host.
func (s *surface) unshared(shared []string) string {
	own := slices.DeleteFunc(slices.Clone(s.Target.Params), func(name string) bool {
		return !dataset.UsesUpHost(name) || slices.Contains(shared, name) || slices.Contains(s.axes.Names(), name)
	})
	return s.describe(own, s.cells[0].config)
}

// tenantParts gives each tenant a colour, and a name while the colours tell them apart.
func tenantParts(names []string) []chart.Part {
	parts := make([]chart.Part, len(names))
	for i, name := range names {
		parts[i].Colour = chart.Hue(i)
		if len(parts) <= chart.Hues {
			parts[i].Name = "tenant " + name
		}
	}
	return parts
}

func tenantNames(p packing.Packing) (names []string) {
	for _, share := range p.Shares {
		names = append(names, share.Tenant)
	}
	return names
}

func (s *surface) totals(p packing.Packing) figure {
	bars := chart.Bars{Title: "Total " + s.Target.Metric, X: chart.Axis{Label: withUnit(s.Target.Metric)}, Parts: tenantParts(tenantNames(p))}
	add := func(name string, a packing.Allocation) {
		r := chart.Row{Name: name, Note: chart.Number(a.Total)}
		for _, share := range a.Shares {
			r.Lengths = append(r.Lengths, max(0, share.Value))
		}
		bars.Rows = append(bars.Rows, r)
	}
	add("this packing", p.Allocation)
	caption := fmt.Sprintf("The total is %s (%s).", chart.Number(p.Total), interval(p.Low, p.High))
	if p.Equal != nil && p.Equal.Total != 0 {
		add("equal shares", *p.Equal)
		change, way := (p.Total-p.Equal.Total)/math.Abs(p.Equal.Total), "above"
		if change < 0 {
			way = "below"
		}
		caption += fmt.Sprintf(" That is %s %s equal shares", chart.Percent(math.Abs(change)), way)
		if slices.ContainsFunc(p.Equal.Shares, func(share packing.Share) bool { return share.Basis == modeling.Interpolated }) {
			caption += ", whose value is interpolated between levels"
		}
		caption += "."
	}
	if p.Solver == packing.Exact {
		return figure{bars.Draw(), caption + " By these values, no choice of the space's configurations does better."}
	}
	return figure{bars.Draw(), caption + " It is the best found, and none can be better than " + chart.Number(p.Bound) + "."}
}

func (s speller) shares(p packing.Packing) figure {
	bars := chart.Bars{Title: "Who gets what", X: chart.Axis{Label: "share of the host", Suffix: "%", Max: 100}, Parts: tenantParts(tenantNames(p))}
	for _, resource := range p.Capacity {
		spell := func(amount float64) string { return s.spellings.Level(resource.Name, dataset.Number(amount)) }
		r := chart.Row{Name: withUnit(resource.Name), Note: spell(p.Used(resource.Name)) + " of " + spell(resource.Amount)}
		for _, share := range p.Shares {
			r.Lengths = append(r.Lengths, 100*share.Config[resource.Name].Float()/max(resource.Amount, math.SmallestNonzeroFloat64))
		}
		bars.Rows = append(bars.Rows, r)
	}
	return figure{bars.Draw(), "Tenants get only levels that are in the space, so some of a resource may be left."}
}
