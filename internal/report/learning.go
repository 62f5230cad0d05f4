package report

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"harness/internal/modeling"
	"harness/internal/modeling/evaluate"
	"harness/internal/modeling/study"
	"harness/internal/quantity"
	"harness/internal/remedy"
	"harness/internal/report/chart"
)

const (
	// draws is how many random choices of samples stand behind each held-out error.
	draws = 6
	// mostBudget bounds the samples that a held-out error is found for, because a fit slows with their number.
	mostBudget = 40
	// mostStudied bounds the samples that are drawn from and scored on.
	mostStudied = 128
	// Beyond heavyLegacy samples of legacy data each fit is slow, so only the last point of each curve is found.
	heavyLegacy = 5000
	// mostEstimates is how many earlier estimates are made again.
	mostEstimates = 5
)

// errorStudy is how far the model can be trusted. Its points are percentages against samples.
type errorStudy struct {
	study.Assessment
	estimated, heldOut []chart.Point
	// obstacle is why the model could not be tried on fewer samples.
	obstacle error
}

func (s *surface) errors(ctx context.Context) (e errorStudy, err error) {
	if len(s.study.Samples()) == 0 {
		return e, nil
	}
	if s.estimates() {
		if e.Assessment, err = s.study.Assess(); err != nil {
			return e, err
		}
	}
	if s.Brief {
		return e, ctx.Err()
	}
	if e.Estimate != nil && s.cellCount[modeling.Predicted] > 0 {
		if e.estimated, err = s.earlierEstimates(ctx, e.Estimate.High); err != nil {
			return e, err
		}
	}
	e.heldOut, e.obstacle = s.heldOut(ctx)
	return e, ctx.Err()
}

func (s *surface) heavy() bool {
	samples := 0
	for _, legacy := range s.Legacy {
		samples += len(legacy.Samples)
	}
	return samples > heavyLegacy
}

// earlierEstimates is what the model said of itself as the samples came in.
func (s *surface) earlierEstimates(ctx context.Context, last quantity.Fraction) ([]chart.Point, error) {
	total := len(s.study.Samples())
	points := []chart.Point{{X: float64(total), Y: last.Percent()}}
	step := max(1, (total-5)/mostEstimates)
	for count := total - step; count > 0 && !s.heavy() && len(points) <= mostEstimates && ctx.Err() == nil; count -= step {
		earlier, err := s.study.Earlier(count).Assess()
		if err != nil || earlier.Estimate == nil {
			return points, err
		}
		points = slices.Insert(points, 0, chart.Point{X: float64(count), Y: earlier.Estimate.High.Percent()})
	}
	return points, nil
}

// heldOut fits the model to random parts of the samples, and scores it on the rest.
func (s *surface) heldOut(ctx context.Context) ([]chart.Point, error) {
	const fewest = 3
	total := len(s.study.Samples())
	largest := min(total-max(2, total/4), mostBudget)
	if largest <= fewest {
		return nil, nil
	}
	budgets := append(slices.DeleteFunc([]int{fewest, 5, 10, 20}, func(b int) bool { return 5*b > 4*largest }), largest)
	if s.heavy() {
		budgets = []int{largest}
	}
	target := s.Target
	target.Samples = slices.Clone(s.study.Samples())
	if total > mostStudied {
		rand.New(rand.NewPCG(s.Recipe.Seed, 0)).Shuffle(total, func(i, j int) { target.Samples[i], target.Samples[j] = target.Samples[j], target.Samples[i] })
		target.Samples = target.Samples[:mostStudied]
	}
	scores, err := evaluate.Study{Legacy: s.Legacy, Target: target, Models: []evaluate.Entrant{s.study.Entrant()}, Budgets: budgets, Runs: draws, Seed: s.Recipe.Seed}.Run(ctx)
	var points []chart.Point
	for i, score := range scores {
		if e := score[0].MAPE; finite(e.Mean) {
			points = append(points, chart.Point{X: float64(budgets[i]), Y: e.Mean, Low: e.Mean - e.StdErr, High: e.Mean + e.StdErr})
		}
	}
	return points, err
}

func (s *surface) learning(e errorStudy) *section {
	all := slices.Concat(e.heldOut, e.estimated)
	if len(all) == 0 && e.obstacle == nil {
		return nil
	}
	out := &section{ID: "error", Title: "Error against samples", Lead: "What measuring more configurations does to the mean percentage error."}
	if e.obstacle != nil {
		out.Notes = append(out.Notes, "The model could not be tried on fewer samples: "+remedy.Add(e.obstacle).Error())
	}
	if len(all) == 0 {
		return out
	}
	var heights []float64
	most := 0.0
	for _, p := range all {
		heights, most = append(heights, p.Y), max(most, p.X)
	}
	var target []chart.Point
	if share := s.Recipe.TargetError; share > 0 {
		target = []chart.Point{{Y: share.Percent()}, {X: most, Y: share.Percent()}}
	}
	caption := fmt.Sprintf("Held out: the model is given that many samples at random, and scored on other measured ones. Bars are the standard error of %d draws.", draws)
	if len(e.estimated) > 0 {
		caption += " Estimated: what the model said of the whole space, with the samples in the order measured."
	}
	out.Figures = []figure{{chart.XY{
		Title: "Error of " + s.Target.Metric, Height: chart.Tall,
		X: chart.Axis{Label: "samples", FromZero: true, Whole: true},
		Y: chart.Axis{Label: "mean percentage error", Suffix: "%", FromZero: true, Log: chart.Spans(heights, 10)},
		Series: []chart.Series{
			{Mark: chart.Whiskers, Colour: chart.Blue, Points: e.heldOut}, {Mark: chart.Line, Colour: chart.Blue, Points: e.heldOut},
			{Name: "held out", Mark: chart.Dots, Colour: chart.Blue, Points: e.heldOut},
			{Mark: chart.Line, Colour: chart.Orange, Points: e.estimated}, {Name: "estimated", Mark: chart.Rings, Colour: chart.Vermillion, Points: e.estimated},
			{Name: "target", Mark: chart.Dashes, Colour: chart.Ink, Points: target},
		},
	}.Draw(), caption}}
	out.Tables = []table{errorTable(e)}
	return out
}

func errorTable(e errorStudy) table {
	t := table{Columns: numbers("samples", "held out", "estimated")}
	if len(e.estimated) == 0 {
		t.Columns = t.Columns[:2]
	}
	var counts []float64
	for _, p := range slices.Concat(e.heldOut, e.estimated) {
		counts = append(counts, p.X)
	}
	slices.Sort(counts)
	for _, count := range slices.Compact(counts) {
		at := func(points []chart.Point) string {
			if i := slices.IndexFunc(points, func(p chart.Point) bool { return p.X == count }); i >= 0 {
				return chart.Percent(points[i].Y / 100)
			}
			return ""
		}
		t.add(row{Cells: []string{chart.Number(count), at(e.heldOut), at(e.estimated)}[:len(t.Columns)]})
	}
	return t
}
