package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/report/chart"
)

const (
	// mostSpecks bounds the predictions that one chart draws.
	mostSpecks = 500
	bandSteps  = 20
)

// transfer draws the map from each legacy dataset.
func (s *surface) transfer() *section {
	if len(s.Legacy) == 0 || s.cellCount[modeling.Measured] == 0 {
		return nil
	}
	out := &section{ID: "legacy", Title: "Legacy to target", Lead: "Each point is a configuration: what the legacy data has for it, against what it gives here."}
	closest := 0
	if weights := s.fitted.LegacyWeights; len(weights) > 0 {
		closest = slices.Index(weights, slices.Max(weights))
	}
	for i, legacy := range s.Legacy {
		points := map[modeling.Basis][]chart.Point{}
		for _, sample := range legacy.Samples {
			if c := s.byKey[sample.Config.Key()]; c != nil && c.hasValue() {
				p := chart.Point{X: sample.Mean, Y: c.value, Low: c.value, High: c.value}
				if c.modeled() {
					p.Low, p.High = c.known.Low, c.known.High
				}
				points[c.basis] = append(points[c.basis], p)
			}
		}
		if len(points) == 0 {
			out.Notes = append(out.Notes, legacy.Name+" shares no configuration with this space, so its map is not drawn.")
			continue
		}
		out.Figures = append(out.Figures, s.mapFigure(i, points))
		if f, median, ok := s.ratioFigure(legacy, points); ok {
			out.Figures = append(out.Figures, f)
			if i == closest {
				out.Finding = s.finding(fmt.Sprintf("In the median configuration, %s is %s times that of %s", s.Target.Metric, chart.Number(median), legacy.Name))
			}
		}
	}
	return out
}

func (s *surface) mapFigure(index int, points map[modeling.Basis][]chart.Point) figure {
	legacy := s.Legacy[index]
	xs, ys := coordinates(points)
	log := chart.Spans(xs, 20) && chart.Spans(ys, 1)
	var same []chart.Point
	if low, high := max(slices.Min(xs), slices.Min(ys)), min(slices.Max(xs), slices.Max(ys)); low < high {
		same = []chart.Point{{X: low, Y: low}, {X: high, Y: high}}
	}
	caption := "The band spans the 90% intervals of the configurations with about that legacy value."
	if index < len(s.fitted.LegacyWeights) {
		caption += fmt.Sprintf(" %s has %.0f%% of the model's weight.", legacy.Name, 100*s.fitted.LegacyWeights[index])
	}
	return figure{chart.XY{
		Title: "The map from " + legacy.Name, Height: chart.Tall,
		X:      chart.Axis{Label: legacy.Metric + " on " + legacy.Name, Log: log},
		Y:      chart.Axis{Label: s.Target.Metric + " on " + s.Target.Name, Log: log},
		Series: cloud(points, mapBand(points, log), same),
	}.Draw(), caption}
}

// ratioFigure shows what a map across decades hides: by how much the two differ, and where.
func (s *surface) ratioFigure(legacy dataset.Dataset, points map[modeling.Basis][]chart.Point) (f figure, median float64, ok bool) {
	ratios := ratiosOf(points)
	xs, ys := coordinates(ratios)
	if len(xs) < 2 {
		return figure{}, 0, false
	}
	slices.Sort(ys)
	median = (ys[(len(ys)-1)/2] + ys[len(ys)/2]) / 2
	caption := fmt.Sprintf("The ratio runs from %s, with a median of %s.", interval(ys[0], ys[len(ys)-1]), chart.Number(median))
	log := chart.Spans(xs, 20)
	return figure{chart.XY{
		Title: "The ratio to " + legacy.Name, Height: chart.Tall,
		X:      chart.Axis{Label: legacy.Metric + " on " + legacy.Name, Log: log},
		Y:      chart.Axis{Label: "target ÷ legacy", Suffix: "×", Log: chart.Spans(ys, 8)},
		Series: cloud(ratios, envelope(ratios, log), []chart.Point{{X: slices.Min(xs), Y: 1}, {X: slices.Max(xs), Y: 1}}),
	}.Draw(), caption}, median, true
}

func ratiosOf(points map[modeling.Basis][]chart.Point) map[modeling.Basis][]chart.Point {
	ratios := map[modeling.Basis][]chart.Point{}
	for b, each := range points {
		for _, p := range each {
			if p.X > 0 {
				ratios[b] = append(ratios[b], chart.Point{X: p.X, Y: p.Y / p.X, Low: p.Low / p.X, High: p.High / p.X})
			}
		}
	}
	return ratios
}

// mapBand follows the ratios where it can, because level steps along a diagonal overstate the intervals.
func mapBand(points map[modeling.Basis][]chart.Point, log bool) []chart.Point {
	if xs, _ := coordinates(points); slices.Min(xs) <= 0 {
		return envelope(points, log)
	}
	band := envelope(ratiosOf(points), log)
	for i, p := range band {
		band[i] = chart.Point{X: p.X, Y: p.Y * p.X, Low: p.Low * p.X, High: p.High * p.X}
	}
	return band
}

func coordinates(points map[modeling.Basis][]chart.Point) (xs, ys []float64) {
	for _, each := range points {
		for _, p := range each {
			xs, ys = append(xs, p.X), append(ys, p.Y)
		}
	}
	return xs, ys
}

func cloud(points map[modeling.Basis][]chart.Point, band, same []chart.Point) []chart.Series {
	mark := chart.Dots
	if len(points[modeling.Measured]) > 100 {
		mark = chart.Specks
	}
	return []chart.Series{
		{Name: "90% band", Mark: chart.Band, Colour: chart.Mist, Points: band},
		{Name: "no change", Mark: chart.Dashes, Colour: chart.Soft, Points: same},
		{Name: string(modeling.Predicted), Mark: chart.Specks, Colour: chart.Blue, Points: thin(points[modeling.Predicted], mostSpecks)},
		{Name: string(modeling.Borrowed), Mark: chart.Rings, Colour: chart.Ink, Points: thin(points[modeling.Borrowed], mostSpecks)},
		{Name: string(modeling.Measured), Mark: mark, Colour: chart.Ink, Points: thin(points[modeling.Measured], 2*mostSpecks)},
	}
}

// envelope is a band that holds every point's interval, in steps of X.
func envelope(all map[modeling.Basis][]chart.Point, log bool) []chart.Point {
	points := slices.Concat(all[modeling.Measured], all[modeling.Predicted])
	if len(points) < 2 {
		return nil
	}
	slices.SortFunc(points, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
	place := func(v float64) float64 { return v }
	if log {
		place = math.Log
	}
	step := (place(points[len(points)-1].X) - place(points[0].X)) / bandSteps
	var band []chart.Point
	for start := 0; start < len(points); {
		edge, end := points[start], start
		for ; end < len(points) && place(points[end].X) <= place(points[start].X)+step; end++ {
			edge.Low, edge.High = min(edge.Low, points[end].Low), max(edge.High, points[end].High)
		}
		band = append(band, edge)
		edge.X = points[end-1].X
		band, start = append(band, edge), end
	}
	return band
}
