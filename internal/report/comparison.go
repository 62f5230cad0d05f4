package report

import (
	"cmp"
	"fmt"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling/compare"
	"harness/internal/record"
	"harness/internal/report/chart"
)

func (s *surface) comparison() *section {
	if s.Comparison == nil {
		return nil
	}
	out := &section{ID: "comparison", Title: "Comparison", Finding: "The verdict is " + s.Comparison.String() + "."}
	out.Lead = fmt.Sprintf("Where the change helps and where it hurts. A %s %s is better, and a change within %v does not count.",
		s.Comparison.Direction, s.Comparison.Metric, s.Comparison.Threshold)
	for _, c := range s.Comparison.All() {
		out.Facts = append(out.Facts, fact{c.B, c.String()})
		for _, p := range varying(c) {
			out.Figures = append(out.Figures, s.changeFigure(c, p))
		}
		t := table{Title: c.B + " against " + c.A, Folded: len(c.Rows) > 20}
		t.Columns = slices.Concat([]column{{Name: "configuration"}}, numbers(c.A, c.B, "ratio", "95% interval"), []column{{Name: "verdict"}})
		for _, r := range c.Rows {
			verdict := string(r.Verdict)
			if r.Predicted {
				verdict += ", predicted"
			}
			t.add(row{Cells: []string{cmp.Or(s.describe(c.Params, r.Config), "the only one"), chart.Number(r.A), chart.Number(r.B), chart.Number(r.Ratio), r.Interval(), verdict}})
		}
		out.Tables = append(out.Tables, t)
	}
	if differences := s.Comparison.Differences; len(differences) > 0 {
		t := table{Title: "What differs", Columns: []column{{Name: "what"}, {s.Comparison.A, "prose"}, {s.Comparison.B, "prose"}}}
		for _, d := range differences {
			t.add(row{Cells: []string{d.What, d.A, d.B}})
		}
		out.Tables = append(out.Tables, t)
	}
	for _, warning := range s.Comparison.Warnings {
		out.Notes = append(out.Notes, "Warning: "+warning+".")
	}
	return out
}

// varying is the first few parameters that differ between a comparison's rows.
func varying(c compare.Comparison) dataset.Space {
	const most = 6
	var configs []dataset.Config
	for _, r := range c.Rows {
		configs = append(configs, r.Config)
	}
	space := slices.DeleteFunc(dataset.SpaceOf(c.Params, configs), func(p dataset.Parameter) bool { return len(p.Levels) < 2 })
	return space[:min(most, len(space))]
}

// changeFigure has a mark for each row, at its level of one parameter.
func (s *surface) changeFigure(c compare.Comparison, p dataset.Parameter) figure {
	const mostMarks, mostWhiskers = 400, 60
	var labels []string
	for _, level := range p.Levels {
		labels = append(labels, s.spellings.Level(p.Name, level))
	}
	rows, marks := thin(c.Rows, mostMarks), map[record.Verdict][]chart.Point{}
	ratios := []float64{1}
	var whiskers []chart.Point
	for i, r := range rows {
		// Rows of one level are spread out, so that none hides another.
		slot, _ := slices.BinarySearchFunc(p.Levels, r.Config[p.Name], dataset.Value.Compare)
		point := chart.Point{X: float64(slot), Y: r.Ratio}
		if len(rows) > len(p.Levels) {
			point.X += 0.6 * ((float64(i)+0.5)/float64(len(rows)) - 0.5)
		}
		marks[r.Verdict], ratios = append(marks[r.Verdict], point), append(ratios, r.Ratio)
		if r.Low != nil && len(rows) <= mostWhiskers {
			point.Low, point.High = max(*r.Low, r.Ratio/2), min(*r.High, 2*r.Ratio)
			whiskers = append(whiskers, point)
		}
	}
	band := func(x float64) chart.Point {
		return chart.Point{X: x, Y: 1, Low: 1 / (1 + float64(c.Threshold)), High: 1 + float64(c.Threshold)}
	}
	edges := []chart.Point{band(-0.5), band(float64(len(labels)) - 0.5)}
	return figure{chart.XY{
		Title: c.B + " over " + c.A, Subtitle: "along " + p.Name, Height: chart.Tall,
		X: chart.Slots(withUnit(p.Name), labels, !p.Categorical()), Y: chart.Axis{Label: "ratio of " + c.Metric, Log: chart.Spans(ratios, 4)},
		Series: []chart.Series{
			{Name: "within the threshold", Mark: chart.Band, Colour: chart.Grey, Points: edges}, {Mark: chart.Dashes, Colour: chart.Soft, Points: edges},
			{Mark: chart.Whiskers, Colour: chart.Soft, Points: whiskers},
			{Name: "better", Mark: chart.Dots, Colour: chart.Blue, Points: marks[record.Better]},
			{Name: "worse", Mark: chart.Crosses, Colour: chart.Vermillion, Points: marks[record.Worse]},
			{Name: "same", Mark: chart.Dots, Colour: chart.Ink, Points: marks[record.Same]},
			{Name: "unclear", Mark: chart.Rings, Colour: chart.Soft, Points: marks[record.Unclear]},
		},
	}.Draw(), "A mark is a configuration. Bars are 95% intervals, cut at half and twice the ratio."}
}
