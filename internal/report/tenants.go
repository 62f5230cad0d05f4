package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"harness/internal/modeling"
	"harness/internal/modeling/verify"
	"harness/internal/record"
	"harness/internal/report/chart"
)

func (s *surface) hasTenants() bool {
	return s.Campaign != nil && s.Campaign.Status.Tenancy != nil && len(s.Target.Params) > 0
}

func (s *surface) tenants() *section {
	if !s.hasTenants() {
		return nil
	}
	t := *s.Campaign.Status.Tenancy
	all := verify.Judge(t, s.Campaign.Runs)
	shared := slices.DeleteFunc(slices.Clone(all), func(a verify.Allocation) bool { return len(a.Shares) < min(2, len(t.Tenants)) })
	out := &section{
		ID: "tenants", Title: "Tenants", Finding: packingAgainstEqual(all),
		Lead: fmt.Sprintf("What %s got while running together. Intervals are of 90%%.", count(len(t.Tenants), "tenant")),
	}
	if t.HasTotal() && slices.ContainsFunc(shared, func(a verify.Allocation) bool { return a.Total != nil }) {
		out.Figures = append(out.Figures, measuredTotals(t, shared))
	}
	for _, a := range shared {
		if len(t.Capacity) > 0 && a.Name != record.EqualAllocation {
			out.Figures = append(out.Figures, allocatedShares(t, a))
		}
	}
	for _, a := range shared {
		if t.HasTotal() && a.Total != nil {
			out.Figures = append(out.Figures, predictedAgainstMeasured(t, a))
		}
		if cost := a.Interference(); cost != nil {
			out.Facts = append(out.Facts, fact{"Together over alone, in " + a.Name, chart.Number(cost.Value) + " (" + interval(cost.Low, cost.High) + ")"})
		}
		out.Tables = append(out.Tables, s.tenantTable(t, a))
	}
	return out
}

func packingAgainstEqual(all []verify.Allocation) string {
	totals := map[string]*modeling.Prediction{}
	for _, a := range all {
		totals[a.Name] = a.Total
	}
	packed, equal := totals[record.PackingAllocation], totals[record.EqualAllocation]
	if packed == nil || equal == nil {
		return ""
	}
	return fmt.Sprintf("The packing measured %s (%s), and equal shares %s (%s).",
		chart.Number(packed.Value), interval(packed.Low, packed.High), chart.Number(equal.Value), interval(equal.Low, equal.High))
}

// stacked has a part for each tenant of the tenancy, whether or not it is in a row.
func stacked(t record.Tenancy, title string, x chart.Axis) (chart.Bars, func(verify.Allocation, func(verify.Share) float64) []float64) {
	var names []string
	for _, tenant := range t.Tenants {
		names = append(names, tenant.Name)
	}
	return chart.Bars{Title: title, X: x, Parts: tenantParts(names)}, func(a verify.Allocation, length func(verify.Share) float64) []float64 {
		lengths := make([]float64, len(names))
		for _, share := range a.Shares {
			lengths[slices.Index(names, share.Tenant)] = max(0, length(share))
		}
		return lengths
	}
}

func measuredTotals(t record.Tenancy, all []verify.Allocation) figure {
	metric := t.Tenants[0].Metric
	bars, lengths := stacked(t, "Total "+metric.Name, chart.Axis{Label: withUnit(metric.Name)})
	for _, a := range all {
		if !slices.ContainsFunc(a.Shares, func(s verify.Share) bool { return s.Predicted == nil }) {
			r, total := chart.Row{Name: a.Name + ", predicted"}, 0.0
			r.Lengths = lengths(a, func(s verify.Share) float64 { total += *s.Predicted; return *s.Predicted })
			r.Note = chart.Number(total)
			bars.Rows = append(bars.Rows, r)
		}
		if a.Total != nil {
			measured := lengths(a, func(s verify.Share) float64 { return s.Measured.Value })
			bars.Rows = append(bars.Rows, chart.Row{Name: a.Name + ", measured", Note: chart.Number(a.Total.Value), Lengths: measured})
		}
	}
	return figure{bars.Draw(), fmt.Sprintf("A %s total is better.", metric.Direction)}
}

func allocatedShares(t record.Tenancy, a verify.Allocation) figure {
	bars, lengths := stacked(t, "Who gets what in "+a.Name, chart.Axis{Label: "share of the capacity", Suffix: "%", Max: 100})
	for _, resource := range slices.Sorted(maps.Keys(t.Capacity)) {
		amount, used := t.Capacity[resource].Float(), 0.0
		r := chart.Row{Name: withUnit(resource), Lengths: lengths(a, func(s verify.Share) float64 {
			used += s.Config[resource].Float()
			return 100 * s.Config[resource].Float() / max(amount, math.SmallestNonzeroFloat64)
		})}
		r.Note = chart.Number(used) + " of " + chart.Number(amount)
		bars.Rows = append(bars.Rows, r)
	}
	return figure{bars.Draw(), "Each tenant's limits, as a share of what the host was said to have."}
}

func predictedAgainstMeasured(t record.Tenancy, a verify.Allocation) figure {
	var names []string
	var predicted, together, alone []chart.Point
	at := func(x float64, p modeling.Prediction) chart.Point {
		return chart.Point{X: x, Y: p.Value, Low: p.Low, High: p.High}
	}
	for i, share := range a.Shares {
		slot := float64(i)
		names, together = append(names, share.Tenant), append(together, at(slot, *share.Measured))
		if share.Predicted != nil {
			predicted = append(predicted, chart.Point{X: slot - 0.15, Y: *share.Predicted})
		}
		if share.Alone != nil {
			alone = append(alone, at(slot+0.15, *share.Alone))
		}
	}
	caption := "A whisker is the 90% interval of a tenant's runs."
	if len(alone) > 0 {
		caption += " The difference between together and alone is what the other tenants cost it."
	}
	return figure{chart.XY{
		Title: "Each tenant in " + a.Name, Height: chart.Tall,
		X: chart.Slots("tenant", names, false), Y: chart.Axis{Label: withUnit(t.Tenants[0].Metric.Name), FromZero: true},
		Series: []chart.Series{
			{Mark: chart.Whiskers, Colour: chart.Soft, Points: slices.Concat(together, alone)},
			{Name: "predicted", Mark: chart.Crosses, Colour: chart.Ink, Points: predicted},
			{Name: "measured together", Mark: chart.Dots, Colour: chart.Blue, Points: together},
			{Name: "measured alone", Mark: chart.Rings, Colour: chart.Vermillion, Points: alone},
		},
	}.Draw(), caption}
}

func (s *surface) tenantTable(t record.Tenancy, a verify.Allocation) table {
	out := table{Title: "Allocation " + a.Name, Columns: slices.Concat(
		[]column{{Name: "tenant"}, {Name: "campaign"}, {"configuration", "prose"}, {Name: "metric"}},
		numbers("predicted", "measured", "90% interval", "alone"), []column{{Name: "floors"}})}
	for _, share := range a.Shares {
		tenant := t.Tenant(share.Tenant)
		var predicted, measured, between, alone string
		if share.Predicted != nil {
			predicted = chart.Number(*share.Predicted)
		}
		if m := share.Measured; m != nil {
			measured, between = chart.Number(m.Value), interval(m.Low, m.High)
		}
		if share.Alone != nil {
			alone = chart.Number(share.Alone.Value)
		}
		levels := s.describe(slices.Sorted(maps.Keys(share.Config)), share.Config)
		out.add(row{Cells: []string{
			share.Tenant, tenant.Campaign, levels, tenant.Metric.Name, predicted, cmp.Or(measured, "too few runs"), between, alone, string(share.Outcome()),
		}})
	}
	return withoutEmptyColumns(out)
}
