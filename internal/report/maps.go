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

// mapData is what the script draws heat maps from. Its layers are indexes into page.Layers.
type mapData struct {
	Frame chart.Frame `json:"frame"`
	Axes  []mapAxis   `json:"axes"`
	// Across and Up are the axes that the page opens with. Up is -1 if there is only one.
	Across int `json:"across"`
	Up     int `json:"up"`
	// Held is the level of each axis that the page opens with. At -1, each place shows the best of its cells.
	Held []int `json:"held"`
	// Extreme is the word for the best, and Ranks is each cell's place in that order.
	Extreme string `json:"extreme"`
	Ranks   []int  `json:"ranks"`
	// These, and the lists in a view, have an entry for each cell.
	Levels [][]int          `json:"levels"`
	Bases  []modeling.Basis `json:"bases"`
	About  []string         `json:"about"`
	Views  []view           `json:"views"`
}

type mapAxis struct {
	Name string `json:"name"`
	// Settings has each level with its name and unit.
	Settings []string `json:"settings"`
	Across   int      `json:"across"`
	Up       int      `json:"up"`
}

// A view is one heat map's colouring of the cells.
type view struct {
	Title   string `json:"title"`
	Caption string `json:"caption"`
	Key     int    `json:"key"`
	// Outlined views have a border between neighbours with different labels.
	Outlined bool `json:"outlined"`
	// Marked views show which cells were measured.
	Marked bool           `json:"marked"`
	Fills  []chart.Colour `json:"fills"`
	Inks   []chart.Colour `json:"inks"`
	// Shades are indexes into Fills, or -1 for none.
	Shades []int    `json:"shades"`
	Labels []string `json:"labels"`
}

func (v *view) add(shade int, label string) {
	v.Shades, v.Labels = append(v.Shades, shade), append(v.Labels, label)
}

func (s *surface) maps(p *page) *section {
	if s.best() == nil || !s.hasParams() {
		return nil
	}
	data := &mapData{Extreme: s.extreme()}
	var axes []chart.Axis
	for _, param := range s.axes {
		axes = append(axes, s.slots(param))
	}
	data.Frame = chart.MapFrame(chart.Margin(axes...))
	for i, param := range s.axes {
		axis := mapAxis{Name: param.Name, Across: p.layer(data.Frame.Across(axes[i])), Up: p.layer(data.Frame.Up(axes[i]))}
		for _, level := range param.Levels {
			axis.Settings = append(axis.Settings, s.setting(param.Name, level))
		}
		data.Axes = append(data.Axes, axis)
	}
	data.Across, data.Up, data.Held = s.opening()
	ranks := map[*cell]int{}
	for rank, c := range slices.SortedStableFunc(slices.Values(s.where((*cell).hasValue)), s.bestFirst) {
		ranks[c] = rank + 1
	}
	for _, c := range s.cells {
		data.Ranks = append(data.Ranks, cmp.Or(ranks[c], len(s.cells)+1))
		data.Levels, data.Bases, data.About = append(data.Levels, c.levels), append(data.Bases, c.basis), append(data.About, s.about(c))
	}
	for _, draw := range []func(*page, chart.Frame) *view{s.valueView, s.doubtView, s.regionView, s.bottleneckView} {
		if v := draw(p, data.Frame); v != nil {
			for _, fill := range v.Fills {
				v.Inks = append(v.Inks, fill.Contrast())
			}
			data.Views = append(data.Views, *v)
		}
	}
	p.Data.Maps = data
	out := &section{ID: "surface", Title: "Surface", Lead: "Every configuration, with its value and how well that is known."}
	if f, ok := s.bottlenecks(); ok {
		out.Figures = append(out.Figures, f)
	}
	return out
}

// slots gives each level the same room, which is a log scale where levels double.
func (s speller) slots(param dataset.Parameter) chart.Axis {
	var labels []string
	for _, level := range param.Levels {
		labels = append(labels, s.spellings.Level(param.Name, level))
	}
	return chart.Slots(withUnit(param.Name), labels, !param.Categorical())
}

// opening takes the two parameters with the most levels, and their slice with the most
// measurements. A space that is mostly gaps has nearly empty slices, so it is shown whole.
func (s *surface) opening() (across, up int, opening []int) {
	order := make([]int, len(s.axes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(s.axes[b].Levels), len(s.axes[a].Levels)) })
	if len(order) == 1 {
		return 0, -1, []int{0}
	}
	across, up = order[0], order[1]
	if s.axes.Size() > 2*len(s.cells) {
		return across, up, slices.Repeat([]int{-1}, len(s.axes))
	}
	counts, most := map[string]int{}, 0
	for _, c := range s.cells {
		if c.basis == modeling.Measured {
			held := slices.Clone(c.levels)
			held[across], held[up] = 0, 0
			slice := fmt.Sprint(held)
			counts[slice]++
			if counts[slice] >= most {
				most, opening = counts[slice], c.levels
			}
		}
	}
	return across, up, opening
}

// about is a cell's value in words.
func (s *surface) about(c *cell) string {
	text := chart.Number(c.value) + ", " + string(c.basis)
	switch c.basis {
	case modeling.Measured:
		if c.sample.Runs > 0 {
			text += " in " + count(c.sample.Runs, "run")
		}
		if c.sample.StdErr > 0 {
			text += "; ±" + chart.Number(c.sample.CI95()) + " at 95%"
		}
	case modeling.Borrowed:
		text += " from " + s.describe(s.axes.Names(), c.sample.BorrowedFrom)
	case modeling.Predicted:
		text += "; 90% interval " + interval(c.known.Low, c.known.High)
	case modeling.Failed:
		return "unknown, as no run was accepted"
	case modeling.Saturated:
		return "saturated, so it has no value"
	default:
		return "not measured"
	}
	if c.known.MaySaturate {
		text += "; may be saturated"
	}
	if c.known.Unsteady > 0 {
		text += "; rests on " + count(c.known.Unsteady, "unsteady run")
	}
	return text
}

// marks is the legend of the signs that the script puts in cells.
func (s *surface) marks() []chart.Series {
	legend := []chart.Series{{Name: string(modeling.Measured), Mark: chart.Dots, Colour: chart.Ink}}
	if s.cellCount[modeling.Borrowed] > 0 {
		legend = append(legend, chart.Series{Name: "borrowed, not measured", Mark: chart.Rings, Colour: chart.Ink})
	}
	if s.cellCount[modeling.Failed] > 0 {
		legend = append(legend, chart.Series{Name: "no accepted run", Mark: chart.Crosses, Colour: chart.Ink})
	}
	if s.cellCount[modeling.Saturated] > 0 {
		legend = append(legend, chart.Series{Name: "saturated", Mark: chart.Crosses, Colour: chart.Ink})
	}
	return legend
}

// scaled colours the cells by a number, which is NaN where a cell has none.
func (s *surface) scaled(p *page, frame chart.Frame, v view, axis chart.Axis, number func(*cell) float64, label func(float64) string) *view {
	values := make([]float64, len(s.cells))
	for i, c := range s.cells {
		values[i] = number(c)
	}
	if !slices.ContainsFunc(values, finite) {
		return nil
	}
	scale := chart.NewScale(axis, v.Fills, values)
	for _, value := range values {
		if finite(value) {
			v.add(scale.Shade(value), label(value))
		} else {
			v.add(-1, "")
		}
	}
	v.Marked, v.Key = true, p.layer(frame.ScaleKey(v.Title, scale, s.marks()...))
	return &v
}

func (s *surface) valueView(p *page, frame chart.Frame) *view {
	v := view{Title: s.Target.Metric, Fills: chart.Cool(), Caption: "The colour scale is the same in every slice."}
	if s.cellCount[modeling.Predicted] > 0 {
		v.Caption = "Cells without a mark are predicted. " + v.Caption
	}
	return s.scaled(p, frame, v, chart.Axis{Label: withUnit(s.Target.Metric)}, func(c *cell) float64 {
		if !c.hasValue() {
			return math.NaN()
		}
		return c.value
	}, chart.Brief)
}

func (s *surface) doubtView(p *page, frame chart.Frame) *view {
	v := view{Title: "Uncertainty", Fills: chart.Warm(), Caption: "Half the width of the 90% interval, as a share of the value. Darker cells are less well known."}
	doubt := func(c *cell) float64 {
		// A single run in a space that is all measured has no interval, which is not the same as no doubt.
		if !c.modeled() {
			return math.NaN()
		}
		return 100 * (c.known.High - c.known.Low) / 2 / math.Abs(c.known.Value)
	}
	// The scale reaches 25% at least, so that a well known surface is pale, and ends where nothing is known.
	top := 25.0
	for _, c := range s.cells {
		if d := doubt(c); d > top {
			top = min(chart.RoundUp(d), 100)
		}
	}
	return s.scaled(p, frame, v, chart.Axis{Label: "± share of the value", Suffix: "%", FromZero: true, Max: top}, doubt, func(percent float64) string {
		if percent >= 999.5 {
			return "≥10×"
		} else if percent < 1 {
			return "<1%"
		}
		return fmt.Sprintf("%.0f%%", percent)
	})
}
