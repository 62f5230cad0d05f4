package report

import (
	"fmt"
	"slices"

	"harness/internal/modeling/ensemble"
	"harness/internal/report/chart"
)

// winners lists the templates that won a region, each once.
func (s *surface) winners() []string {
	var names []string
	for _, region := range s.regions {
		names = append(names, region.Winner)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *surface) regionView(p *page, frame chart.Frame) *view {
	if len(s.regions) == 0 {
		return nil
	}
	v := view{Title: "The ensemble's regions", Marked: true, Outlined: true, Caption: "Each cell has its region's number, and the colour of the template that won there."}
	winners := s.winners()
	var legend []chart.Series
	for i, name := range winners {
		v.Fills, legend = append(v.Fills, chart.Hue(i)), append(legend, chart.Series{Name: name, Mark: chart.Block, Colour: chart.Hue(i)})
	}
	for _, c := range s.cells {
		if i := slices.IndexFunc(s.regions, func(r ensemble.Region) bool { return r.Contains(c.config) }); i >= 0 {
			v.add(slices.Index(winners, s.regions[i].Winner), whole(i+1))
		} else {
			v.add(-1, "")
		}
	}
	v.Key = p.layer(frame.Key(v.Title, append(legend, s.marks()...)...))
	return &v
}

func (s *surface) regionTable() *section {
	if len(s.regions) == 0 {
		return nil
	}
	t := table{Columns: slices.Concat(
		[]column{{"region", "number"}, {"levels", "prose"}}, numbers("configurations", "samples"),
		[]column{{Name: "winner"}, {"held-out error", "number"}, {"fitted", "prose"}, {Name: "runner-up"}})}
	for i, region := range s.regions {
		var winner ensemble.Score
		next := ""
		for _, score := range region.Ranking {
			if score.Template == region.Winner {
				winner = score
			} else if next == "" && score.Error != nil {
				next = fmt.Sprintf("%s, %s", score.Template, heldOutError(score))
			}
		}
		t.add(row{Cells: []string{whole(i + 1), region.Describe(s.spellings), whole(region.Configurations), whole(region.Samples), region.Winner, heldOutError(winner), winner.Fitted, next}})
	}
	return &section{
		ID: "regions", Title: "Regions", Tables: []table{withoutEmptyColumns(t)},
		Lead:  "The ensemble divides the space, and ranks its templates in each part by cross-validation. The surface above has a map of the parts.",
		Notes: []string{"A region has few samples, so its ranking also weighs how each template did over the whole space."},
	}
}

func heldOutError(score ensemble.Score) string {
	if score.Error == nil {
		return "untested"
	}
	return chart.Percent(float64(*score.Error))
}
