package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"harness/internal/campaign"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/modeling"
	"harness/internal/modeling/ensemble"
	"harness/internal/report/chart"
)

// basis is where a configuration's value comes from.
type basis string

const (
	measured  basis = "measured"
	borrowed  basis = "borrowed"
	predicted basis = "predicted"
	// A failed configuration was tried and has no accepted run. The model's value for it is withheld.
	failed  basis = "failed"
	unknown basis = "unknown"
)

// A cell is all that is known of one configuration.
type cell struct {
	config dataset.Config
	// levels has an index into each of the surface's axes.
	levels []int
	basis  basis
	value  float64
	sample dataset.Sample
	// belief is the model's, whatever the basis.
	belief modeling.Prediction
	runs   []*campaign.JudgedRun
}

func (c *cell) hasValue() bool { return c.basis != failed && c.basis != unknown }
func (c *cell) modeled() bool  { return c.basis == measured || c.basis == predicted }

// spell writes a value of the cell with as many figures as its uncertainty calls for.
func (c *cell) spell(value float64) string {
	if c.basis == predicted {
		return chart.Within(value, (c.belief.High-c.belief.Low)/2)
	}
	return chart.Within(value, c.sample.CI95())
}

// surface is the input with its model fitted. Each section of the report is one of its methods.
type surface struct {
	Input
	// axes is the parameters that vary, or the first if none does.
	axes dataset.Space
	// cells is in the order of the levels.
	cells []*cell
	byKey map[string]*cell
	tally map[basis]int
	// problem has no borrowed value.
	problem modeling.Problem
	fitted  modeling.Surface
	regions []ensemble.Region
}

func newSurface(in Input) (*surface, error) {
	s := &surface{Input: in, byKey: map[string]*cell{}, tally: map[basis]int{}}
	space := dataset.Union(in.Space, in.Dataset.Configs())
	s.layOut(space)
	s.problem = modeling.Problem{Params: in.Dataset.Params, Space: space, Legacy: in.Legacy, Seed: in.Seed}
	for _, sample := range in.Dataset.Samples {
		c := s.byKey[sample.Config.Key()]
		if c.basis, c.value, c.sample = borrowed, sample.Mean, sample; sample.BorrowedFrom == nil {
			c.basis, s.problem.Samples = measured, append(s.problem.Samples, sample)
		}
	}
	if in.Campaign != nil {
		s.attach(in.Campaign.Runs)
	}
	if err := s.fit(); err != nil {
		return nil, err
	}
	for i, belief := range s.fitted.Predictions {
		c := s.byKey[s.problem.Space[i].Key()]
		if c.belief = belief; c.basis == unknown && finite(belief.Value) {
			c.basis, c.value = predicted, belief.Value
		}
	}
	for _, c := range s.cells {
		s.tally[c.basis]++
	}
	return s, nil
}

func (s *surface) fit() (err error) {
	if len(s.problem.Samples) == 0 {
		return nil
	}
	if s.Model.Regions != nil && len(s.problem.Samples) < ensemble.MinSamples {
		s.Warnings = append(slices.Clip(s.Warnings), fmt.Sprintf("an ensemble needs %d samples, so the default model stands in: measure more configurations", ensemble.MinSamples))
		s.Model = DefaultModel()
	}
	if s.fitted, err = s.Model.Predict(s.problem); err == nil && s.Model.Regions != nil {
		s.regions, err = s.Model.Regions(s.problem)
	}
	return err
}

func (s *surface) layOut(space []dataset.Config) {
	all := dataset.SpaceOf(s.Dataset.Params, space)
	if s.axes = slices.DeleteFunc(slices.Clone(all), func(p dataset.Parameter) bool { return len(p.Levels) < 2 }); len(s.axes) == 0 {
		s.axes = all[:min(1, len(all))]
	}
	for _, config := range space {
		c := &cell{config: config, basis: unknown}
		for _, axis := range s.axes {
			level, _ := slices.BinarySearchFunc(axis.Levels, config[axis.Name], dataset.Value.Compare)
			c.levels = append(c.levels, level)
		}
		s.cells, s.byKey[config.Key()] = append(s.cells, c), c
	}
	slices.SortFunc(s.cells, func(a, b *cell) int { return slices.Compare(a.levels, b.levels) })
}

func (s *surface) attach(runs []campaign.JudgedRun) {
	for i := range runs {
		if c := s.byKey[runs[i].Config.Key()]; c != nil {
			c.runs = append(c.runs, &runs[i])
		}
	}
	for _, c := range s.cells {
		if c.basis == unknown && len(c.runs) > 0 && !slices.ContainsFunc(c.runs, accepted) {
			c.basis = failed
		}
	}
}

func accepted(run *campaign.JudgedRun) bool { return run.Status == campaign.Accepted }

func finite(n float64) bool { return !math.IsNaN(n) && !math.IsInf(n, 0) }

func (s *surface) where(keep func(*cell) bool) []*cell {
	return slices.DeleteFunc(slices.Clone(s.cells), func(c *cell) bool { return !keep(c) })
}

// best has the highest value, or the lowest where that is better. It is nil when no cell has one.
func (s *surface) best() *cell {
	if cells := s.where((*cell).modeled); len(cells) > 0 {
		return slices.MinFunc(cells, s.bestFirst)
	}
	return nil
}

func (s *surface) bestFirst(a, b *cell) int {
	if s.Direction == experiment.Lower {
		return cmp.Compare(a.value, b.value)
	}
	return cmp.Compare(b.value, a.value)
}

// extreme is the word for the best value, which is only the highest where the direction is unknown.
func (s *surface) extreme() string {
	if s.Direction == experiment.Lower {
		return "lowest"
	}
	return "highest"
}

// finding says so when a conclusion rests on predictions.
func (s *surface) finding(sentence string) string {
	if s.tally[predicted] > 0 {
		return sentence + ", by the model."
	}
	return sentence + "."
}

// name describes a configuration by the parameters that vary.
func (s *surface) name(c *cell) string { return describe(s.axes.Names(), c.config) }

// allRuns is the runs of every cell, in the order made.
func (s *surface) allRuns() []*campaign.JudgedRun {
	var runs []*campaign.JudgedRun
	for _, c := range s.cells {
		runs = append(runs, c.runs...)
	}
	slices.SortFunc(runs, func(a, b *campaign.JudgedRun) int { return a.Number - b.Number })
	return runs
}

// thin keeps at most so many items, evenly spread.
func thin[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	kept := make([]T, most)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(most-1)]
	}
	return kept
}
