package report

import (
	"cmp"
	"fmt"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/report/chart"
)

// Load is a latency over a space that has the arrival rate among its parameters.
type Load struct {
	Metric  string
	Options []modeling.Option
	// Objective is nil where none was given.
	Objective *modeling.ServiceLevel
}

// mostCurves bounds the charts of latency against load. The table has every configuration.
const mostCurves = 12

// A curve is the cells that differ only in their rate, from the lowest.
type curve struct {
	name  string
	cells []*cell
}

func rateOf(c *cell) float64 { return c.config[dataset.ArrivalRate].Float() }

func (s *surface) curves() (all []curve) {
	others := slices.DeleteFunc(s.axes.Names(), func(name string) bool { return name == dataset.ArrivalRate })
	index := map[string]int{}
	for _, c := range s.cells {
		name := cmp.Or(s.describe(others, c.config), "The only configuration")
		if _, seen := index[name]; !seen {
			index[name], all = len(all), append(all, curve{name: name})
		}
		all[index[name]].cells = append(all[index[name]].cells, c)
	}
	return all
}

func (s *surface) load() *section {
	if s.Load == nil || !slices.Contains(s.axes.Names(), dataset.ArrivalRate) {
		return nil
	}
	latencies, highest := map[string]modeling.Option{}, 0.0
	for _, o := range s.Load.Options {
		latencies[o.Config.Key()], highest = o, max(highest, o.Value)
	}
	out := &section{ID: "load", Title: "Latency against load", Lead: "How " + s.Load.Metric + " grows with the arrival rate, until the system cannot keep up."}
	holds := "keeps up with, a second"
	if objective := s.Load.Objective; objective != nil {
		holds, highest = fmt.Sprintf("holds with %s %v, a second", s.Load.Metric, objective), max(highest, objective.Value)
	}
	t := table{Columns: append([]column{{Name: "configuration"}}, numbers(holds, s.Load.Metric+" there", "saturated from")...)}
	curves := s.curves()
	for _, each := range curves {
		cells := []string{each.name, "none", "", ""}
		for _, c := range each.cells {
			o, known := latencies[c.config.Key()]
			switch {
			case c.basis == modeling.Saturated:
				cells[3] = cmp.Or(cells[3], chart.Number(rateOf(c)))
			case known && !o.MaySaturate && (s.Load.Objective == nil || s.Load.Objective.MetBy(o.High)):
				cells[1], cells[2] = chart.Number(rateOf(c)), chart.Within(o.Value, (o.High-o.Low)/2)
			}
		}
		t.add(row{Cells: cells})
	}
	for _, each := range thin(curves, mostCurves) {
		out.Figures = append(out.Figures, s.loadFigure(each, latencies, highest))
	}
	if len(curves) > mostCurves {
		out.Notes = append(out.Notes, fmt.Sprintf("%d of the %d configurations are drawn. Choose others with --where.", mostCurves, len(curves)))
	}
	out.Tables = []table{withoutEmptyColumns(t)}
	return out
}

// loadFigure gives every curve the same axes, up to the highest latency of any.
func (s *surface) loadFigure(of curve, latencies map[string]modeling.Option, highest float64) figure {
	lowest := highest
	for _, o := range latencies {
		lowest = min(lowest, o.Value)
	}
	var all, measured, predicted, saturated, objective []chart.Point
	var rates []float64
	for i, c := range of.cells {
		rates = append(rates, rateOf(c))
		region := chart.Point{X: rateOf(c), Y: highest, Low: lowest, High: highest}
		o, known := latencies[c.config.Key()]
		point := chart.Point{X: rateOf(c), Y: o.Value, Low: max(o.Low, lowest/2), High: min(o.High, 2*highest)}
		switch {
		case c.basis == modeling.Saturated && len(saturated) == 0 && i > 0:
			// The limit lies somewhere after the last rate that was not saturated.
			edge := region
			edge.X = (rates[i-1] + rates[i]) / 2
			saturated = append(saturated, edge, region)
		case c.basis == modeling.Saturated:
			saturated = append(saturated, region)
		case known && o.Basis == modeling.Predicted:
			all, predicted = append(all, point), append(predicted, point)
		case known:
			all, measured = append(all, point), append(measured, point)
		}
	}
	if level := s.Load.Objective; level != nil {
		objective = []chart.Point{{X: rates[0], Y: level.Value}, {X: rates[len(rates)-1], Y: level.Value}}
	}
	return figure{chart.XY{
		Title: of.name, Height: chart.Tall,
		X: chart.Axis{Label: "arrivals a second", Log: chart.Spans(rates, 10)}.Covering(rates),
		Y: chart.Axis{Label: s.Load.Metric, FromZero: true, Log: chart.Spans([]float64{lowest, highest}, 10)}.Covering([]float64{lowest, highest}),
		Series: []chart.Series{
			{Name: "saturated", Mark: chart.Band, Colour: chart.Grey, Points: saturated},
			{Name: "objective", Mark: chart.Dashes, Colour: chart.Vermillion, Points: objective},
			{Mark: chart.Whiskers, Colour: chart.Blue, Points: all}, {Mark: chart.Line, Colour: chart.Blue, Points: all},
			{Name: "measured", Mark: chart.Dots, Colour: chart.Blue, Points: measured}, {Name: "predicted", Mark: chart.Rings, Colour: chart.Blue, Points: predicted},
		},
	}.Draw(), "Bars are 90% intervals. A saturated configuration has no latency."}
}
