package report

import (
	"cmp"
	"math"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/ensemble"
	"harness/internal/modeling/study"
	"harness/internal/report/chart"
	"harness/internal/results"
)

// A cell is all that is known of one configuration.
type cell struct {
	config dataset.Config
	// levels has an index into each of the surface's axes.
	levels []int
	basis  modeling.Basis
	value  float64
	sample dataset.Sample
	// known is the value with its interval, as predict gives them.
	known modeling.Option
	runs  []*results.JudgedRun
}

func (c *cell) hasValue() bool { return c.modeled() || c.basis == modeling.Borrowed }
func (c *cell) modeled() bool  { return c.basis == modeling.Measured || c.basis == modeling.Predicted }

// spell writes a value of the cell with as many figures as its uncertainty calls for.
func (c *cell) spell(value float64) string {
	if c.basis == modeling.Predicted {
		return chart.Within(value, (c.known.High-c.known.Low)/2)
	}
	return chart.Within(value, c.sample.CI95())
}

// surface is the input with its model fitted. Each section of the report is one of its methods.
type surface struct {
	Input
	speller
	// axes is the parameters that vary, or the first if none does.
	axes dataset.Space
	// cells is in the order of the levels.
	cells     []*cell
	byKey     map[string]*cell
	cellCount map[modeling.Basis]int
	study     *study.Study
	// fitted is empty but for its recipe while there is no sample.
	fitted  study.Surface
	regions []ensemble.Region
}

func newSurface(in Input) (_ *surface, err error) {
	s := &surface{
		Input: in, speller: speller{in.Levels.Spellings()}, fitted: study.Surface{Recipe: in.Recipe},
		byKey: map[string]*cell{}, cellCount: map[modeling.Basis]int{},
	}
	if s.study, err = study.New(in.Data, in.Recipe); err != nil {
		return nil, err
	}
	if err := s.fit(); err != nil {
		return nil, err
	}
	s.layOut(s.study.Space())
	for _, config := range s.study.Failed() {
		if c := s.byKey[config.Key()]; c != nil {
			c.basis = modeling.Failed
		}
	}
	for _, config := range s.study.Saturated() {
		s.byKey[config.Key()].basis = modeling.Saturated
	}
	for _, o := range s.fitted.Options {
		if c := s.byKey[o.Config.Key()]; finite(o.Value) {
			c.basis, c.value, c.known = o.Basis, o.Value, o
		}
	}
	for _, sample := range slices.Concat(s.study.Samples(), s.study.Borrowed()) {
		s.byKey[sample.Config.Key()].sample = sample
	}
	if in.Campaign != nil {
		s.attach(in.Campaign.Runs)
	}
	for _, c := range s.cells {
		s.cellCount[c.basis]++
	}
	return s, nil
}

func (s *surface) fit() (err error) {
	if len(s.study.Samples()) == 0 {
		return nil
	}
	if !s.hasParams() {
		s.fitted, err = s.study.Values()
		return err
	}
	s.fitted, err = s.study.Surface()
	if err == nil && s.fitted.Recipe.HasRegions() {
		s.regions, err = s.study.Regions()
	}
	return err
}

// hasParams is false for a command with no space, which has one configuration and no model.
func (s *surface) hasParams() bool { return len(s.Target.Params) > 0 }

// estimates reports whether the model has an estimate of its own error.
func (s *surface) estimates() bool { return s.Recipe.Advises() && !s.Scattered && s.hasParams() }

func (s *surface) layOut(space []dataset.Config) {
	all := dataset.SpaceOf(s.Target.Params, space)
	s.axes = slices.DeleteFunc(slices.Clone(all), func(p dataset.Parameter) bool { return len(p.Levels) < 2 })
	if len(s.axes) == 0 {
		s.axes = all[:min(1, len(all))]
	}
	for _, config := range space {
		c := &cell{config: config, basis: modeling.Unknown}
		for _, axis := range s.axes {
			level, _ := slices.BinarySearchFunc(axis.Levels, config[axis.Name], dataset.Value.Compare)
			c.levels = append(c.levels, level)
		}
		s.cells, s.byKey[config.Key()] = append(s.cells, c), c
	}
	slices.SortFunc(s.cells, func(a, b *cell) int { return slices.Compare(a.levels, b.levels) })
}

func (s *surface) attach(runs []results.JudgedRun) {
	for i := range runs {
		if c := s.byKey[runs[i].Config.Key()]; c != nil {
			c.runs = append(c.runs, &runs[i])
		}
	}
}

func accepted(run *results.JudgedRun) bool { return run.Status == results.Accepted }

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
	if s.Direction == dataset.Lower {
		return cmp.Compare(a.value, b.value)
	}
	return cmp.Compare(b.value, a.value)
}

// extreme is the word for the best value, which is only the highest where the direction is unknown.
func (s *surface) extreme() string {
	if s.Direction == dataset.Lower {
		return "lowest"
	}
	return "highest"
}

// finding says so when a conclusion rests on predictions.
func (s *surface) finding(sentence string) string {
	if s.cellCount[modeling.Predicted] > 0 {
		return sentence + ", by the model."
	}
	return sentence + "."
}

// name describes a configuration by the parameters that vary.
func (s *surface) name(c *cell) string {
	return cmp.Or(s.describe(s.axes.Names(), c.config), "the only configuration")
}

// allRuns is the runs of every cell, in the order made.
func (s *surface) allRuns() []*results.JudgedRun {
	var runs []*results.JudgedRun
	for _, c := range s.cells {
		runs = append(runs, c.runs...)
	}
	slices.SortFunc(runs, func(a, b *results.JudgedRun) int { return a.Number - b.Number })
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
