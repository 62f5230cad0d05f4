package auto

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"harness/internal/dataset"
)

// logarithmicSpan is the ratio of largest to smallest level from which a
// parameter is taken to act by its ratios.
const logarithmicSpan = 8

// axis is a parameter that varies.
type axis struct {
	categorical bool
	// positions has an entry for each level: from 0 to 1 for a number, and
	// merely distinct for a category.
	positions []float64
}

// layout numbers the distinct configurations of a problem, called points. Axes
// are in order of name and points in order of level, which is what frees every
// result from the order of rows and columns.
type layout struct {
	axes   []axis
	levels [][]int32 // by point, then axis
}

// newLayout also returns the point of each configuration of each group.
func newLayout(params []string, groups [][]dataset.Config) (*layout, [][]int, error) {
	configs := slices.Concat(groups...)
	rows := make([][]int32, len(configs))
	for i := range rows {
		rows[i] = make([]int32, 0, len(params))
	}
	l := &layout{}
	column := make([]dataset.Value, len(configs))
	for _, name := range slices.Sorted(slices.Values(params)) {
		if err := readColumn(column, configs, name); err != nil {
			return nil, nil, err
		}
		levels, index := distinct(column)
		if len(levels) < 2 {
			continue
		}
		l.axes = append(l.axes, newAxis(levels))
		for i, value := range column {
			rows[i] = append(rows[i], index[value])
		}
	}

	l.levels = slices.CompactFunc(slices.SortedFunc(slices.Values(rows), slices.Compare), slices.Equal)
	points := make([][]int, len(groups))
	for g, group := range groups {
		points[g] = make([]int, len(group))
		for i := range group {
			points[g][i], _ = slices.BinarySearchFunc(l.levels, rows[i], slices.Compare)
		}
		rows = rows[len(group):]
	}
	return l, points, nil
}

func readColumn(column []dataset.Value, configs []dataset.Config, name string) error {
	for i, config := range configs {
		value, ok := config[name]
		if !ok {
			return fmt.Errorf("configuration %s has no %s: give every dataset the same parameters", config, name)
		}
		if !finite(value.Float()) {
			return fmt.Errorf("%s is %s in configuration %s: give it a finite level", name, value, config)
		}
		if value.Kind() == dataset.Boolean {
			value = dataset.Number(value.Float())
		}
		column[i] = value
	}
	return nil
}

func distinct(column []dataset.Value) ([]dataset.Value, map[dataset.Value]int32) {
	index := map[dataset.Value]int32{}
	for _, value := range column {
		index[value] = 0
	}
	levels := slices.SortedFunc(maps.Keys(index), dataset.Value.Compare)
	for i, level := range levels {
		index[level] = int32(i)
	}
	return levels, index
}

func newAxis(levels []dataset.Value) axis {
	a := axis{positions: make([]float64, len(levels))}
	a.categorical = slices.ContainsFunc(levels, func(v dataset.Value) bool { return v.Kind() == dataset.Categorical })
	if a.categorical {
		for i := range levels {
			a.positions[i] = float64(i)
		}
		return a
	}
	lowest, highest := levels[0].Float(), levels[len(levels)-1].Float()
	place := func(x float64) float64 { return x }
	switch second := levels[1].Float(); {
	case lowest > 0 && highest >= logarithmicSpan*lowest:
		place = math.Log
	case lowest == 0 && highest >= float64(max(logarithmicSpan, 2*len(levels)))*second:
		// Levels such as 0, 1, 4, 16, but not a count from 0 to 9.
		place = func(x float64) float64 { return math.Asinh(x / second) }
	}
	for i, level := range levels {
		a.positions[i] = (place(level.Float()) - place(lowest)) / (place(highest) - place(lowest))
	}
	return a
}

// ordered reports whether a surface can slide along the axis.
func (a axis) ordered() bool { return !a.categorical && len(a.positions) > 2 }

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
