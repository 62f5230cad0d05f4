package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/sensitivity"
	"harness/internal/report/chart"
)

// mostProfiles is how many parameters get a chart of their own.
const mostProfiles = 11

func (s *surface) effects() *section {
	best := s.best()
	if best == nil || len(s.cells) < 2 {
		return nil
	}
	out := &section{ID: "sensitivity", Title: "Sensitivity", Lead: "Which parameters matter, and where more of one stops helping."}
	order := s.axes.Names()
	if len(s.axes) > 1 {
		if analysis, ok := s.rank(); ok {
			out.Figures, order = append(out.Figures, s.ranking(analysis)), nil
			out.Finding = s.finding(s.leading(analysis.Effects[0], analysis.Effects[1:]))
			for _, e := range analysis.Effects {
				order = append(order, e.Parameter)
			}
		} else {
			out.Notes = append(out.Notes, "The parameters are not ranked. That needs, for each, corners of the space that differ in it alone, and values that are not all the same.")
		}
	}
	for _, name := range order[:min(len(order), mostProfiles)] {
		axis := slices.Index(s.axes.Names(), name)
		f, ok := s.profile(axis, best)
		if !ok {
			f = s.spread(axis)
		}
		out.Figures = append(out.Figures, f)
	}
	return out
}

// rank gives only measured values a spread, because the errors of predictions are not independent.
func (s *surface) rank() (sensitivity.Analysis, bool) {
	data := dataset.Dataset{Params: s.Target.Params}
	for _, c := range s.where((*cell).hasValue) {
		data.Samples = append(data.Samples, dataset.Sample{Config: c.config, Mean: c.value, StdErr: c.sample.StdErr, Runs: c.sample.Runs})
	}
	analysis, err := sensitivity.Analyze(data)
	return analysis, err == nil
}

func (s *surface) leading(e sensitivity.Effect, others []sensitivity.Effect) string {
	verb := "raises"
	if e.Change < 0 {
		verb = "lowers"
	}
	claim, size := e.Parameter+" matters most: going", chart.Number(math.Abs(e.Change))
	if e.CI95 > 0 {
		size += " ± " + chart.Number(e.CI95)
	}
	if slices.ContainsFunc(others, func(other sensitivity.Effect) bool {
		return math.Abs(math.Abs(e.Change)-math.Abs(other.Change)) < math.Hypot(e.CI95, other.CI95)
	}) {
		claim = "No parameter clearly matters most: taking " + e.Parameter
	}
	return fmt.Sprintf("%s from %s to %s %s %s by %s, on average over the others' extremes",
		claim, s.spellings.Level(e.Parameter, e.Low), s.amount(e.Parameter, e.High), verb, s.Target.Metric, size)
}

func (s *surface) ranking(analysis sensitivity.Analysis) figure {
	bars := chart.Bars{
		Title: "What moves " + s.Target.Metric, X: chart.Axis{Label: "share of the variance", Suffix: "%", Max: 100},
		Parts: []chart.Part{{Name: "alone", Colour: chart.Blue}, {Name: "with other parameters", Colour: chart.Sky}},
	}
	for _, e := range analysis.Effects {
		bars.Rows = append(bars.Rows, chart.Row{Name: e.Parameter, Note: chart.Percent(e.Total), Lengths: []float64{100 * e.Alone, 100 * max(0, e.Total-e.Alone)}})
	}
	caption := "A factorial analysis of the corners of the space"
	if s.cellCount[modeling.Predicted]+s.cellCount[modeling.Borrowed] > 0 {
		caption += ", measured or not"
	}
	if missing := len(analysis.Missing); missing > 0 {
		caption += fmt.Sprintf(". It leaves out the comparisons with %s that had no value", count(missing, "corner"))
	}
	return figure{bars.Draw(), caption + ". An interaction counts for each parameter in it."}
}

// profile follows one parameter through a cell, with the others held.
func (s *surface) profile(axis int, through *cell) (figure, bool) {
	param := s.axes[axis]
	x, place := s.levelAxis(param)
	// No line crosses a configuration whose value is withheld.
	var lines, bands [][]chart.Point
	points, broken := map[modeling.Basis][]chart.Point{}, true
	for _, c := range s.where(func(c *cell) bool {
		return slices.Equal(c.levels[:axis], through.levels[:axis]) && slices.Equal(c.levels[axis+1:], through.levels[axis+1:])
	}) {
		if !c.hasValue() {
			broken = true
			continue
		} else if broken {
			lines, bands, broken = append(lines, nil), append(bands, nil), false
		}
		p, last := chart.Point{X: place(c.levels[axis]), Y: c.value, Low: c.known.Low, High: c.known.High}, len(lines)-1
		lines[last] = append(lines[last], p)
		if c.modeled() {
			bands[last] = append(bands[last], p)
		}
		points[c.basis] = append(points[c.basis], p)
	}
	var series []chart.Series
	for i, line := range lines {
		series = append(series, chart.Series{Mark: chart.Band, Colour: chart.Mist, Points: bands[i]}, chart.Series{Mark: chart.Line, Colour: chart.Blue, Points: line})
	}
	if unordered(param) {
		series = []chart.Series{{Mark: chart.Whiskers, Colour: chart.Sky, Points: slices.Concat(bands...)}}
	}
	series[0].Name = "90% interval"
	held := ""
	if others := slices.Delete(s.axes.Names(), axis, axis+1); len(others) > 0 {
		held = "at " + s.describe(others, through.config)
	}
	series = append(series,
		chart.Series{Name: string(modeling.Predicted), Mark: chart.Dots, Colour: chart.Sky, Points: points[modeling.Predicted]},
		chart.Series{Name: string(modeling.Borrowed), Mark: chart.Rings, Colour: chart.Ink, Points: points[modeling.Borrowed]},
		chart.Series{Name: string(modeling.Measured), Mark: chart.Dots, Colour: chart.Ink, Points: points[modeling.Measured]})
	return figure{Figure: s.against(param, held, x, series...)}, len(slices.Concat(lines...)) > 1
}

// spread stands in for a profile where the space has no line of configurations along a parameter.
func (s *surface) spread(axis int) figure {
	param := s.axes[axis]
	x, place := s.levelAxis(param)
	values := make([][]float64, len(param.Levels))
	for _, c := range s.where((*cell).hasValue) {
		values[c.levels[axis]] = append(values[c.levels[axis]], c.value)
	}
	var points []chart.Point
	for level, each := range values {
		if len(each) > 0 {
			points = append(points, chart.Point{X: place(level), Y: stat.Mean(each, nil), Low: slices.Min(each), High: slices.Max(each)})
		}
	}
	points = thin(points, mostSpecks)
	return figure{s.against(param, "", x,
		chart.Series{Name: "least to greatest", Mark: chart.Whiskers, Colour: chart.Sky, Points: points},
		chart.Series{Name: "mean", Mark: chart.Dots, Colour: chart.Blue, Points: points},
	), "Over all the configurations at each level, measured or not. They differ in other parameters too."}
}

func (s *surface) against(param dataset.Parameter, held string, x chart.Axis, series ...chart.Series) chart.Figure {
	return chart.XY{
		Title: s.Target.Metric + " against " + param.Name, Subtitle: held, Height: chart.Short,
		X: x, Y: chart.Axis{Label: withUnit(s.Target.Metric), FromZero: true}, Series: series,
	}.Draw()
}

func unordered(param dataset.Parameter) bool {
	return param.Categorical() || param.Levels[0].Kind() == dataset.Boolean
}

// levelAxis is to scale for numbers, and logarithmic where they double. It returns each level's place too.
func (s speller) levelAxis(param dataset.Parameter) (chart.Axis, func(level int) float64) {
	if unordered(param) {
		return s.slots(param), func(level int) float64 { return float64(level) }
	}
	axis := chart.Axis{Label: withUnit(param.Name)}
	var values []float64
	for _, level := range param.Levels {
		values, axis.Ticks = append(values, level.Float()), append(axis.Ticks, chart.Tick{Value: level.Float(), Label: s.spellings.Level(param.Name, level)})
	}
	if len(values) > 16 {
		axis.Ticks = nil
	}
	// Levels that grow by a factor have their middle one nearer the geometric mean of the ends than the plain one.
	if first, last := values[0], values[len(values)-1]; len(values) > 2 && chart.Spans(values, 4) {
		middle := (values[(len(values)-1)/2] + values[len(values)/2]) / 2
		axis.Log = middle < (math.Sqrt(first*last)+(first+last)/2)/2
	}
	return axis, func(level int) float64 { return values[level] }
}
