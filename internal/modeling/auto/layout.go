package auto

import (
	"fmt"
	"math"
	"slices"

	"harness/internal/dataset"
)

// layout numbers the distinct configurations of a problem, called points. Axes
// are in order of name and points in order of level, which is what frees every
// result from the order of rows and columns.
type layout struct {
	axes   []axis
	levels [][]int32 // by point, then axis
}

// column is an axis with its level in each configuration.
type column struct {
	axis
	rows []int32
}

// newLayout also returns the point of each configuration of each group.
func newLayout(params []string, groups [][]dataset.Config) (*layout, [][]int, error) {
	configs := slices.Concat(groups...)
	var columns []column
	for _, name := range slices.Sorted(slices.Values(params)) {
		c, err := readColumn(configs, name)
		if err != nil {
			return nil, nil, err
		}
		if len(c.places) > 1 {
			columns = append(columns, c)
		}
	}
	columns = mergeOneHot(columns)
	markAbsent(columns)

	l, rows := &layout{}, make([][]int32, len(configs))
	for _, c := range columns {
		l.axes = append(l.axes, c.axis)
	}
	for i := range rows {
		rows[i] = make([]int32, len(columns))
		for k, c := range columns {
			rows[i][k] = c.rows[i]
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

func readColumn(configs []dataset.Config, name string) (column, error) {
	values, index := make([]dataset.Value, len(configs)), map[dataset.Value]int32{}
	var levels []dataset.Value
	for i, config := range configs {
		value, ok := config[name]
		if !ok {
			return column{}, fmt.Errorf("configuration %s has no %s: give every dataset the same parameters", config, name)
		}
		if !finite(value.Float()) {
			return column{}, fmt.Errorf("%s is %s in configuration %s: give it a finite level", name, value, config)
		}
		if value.Kind() == dataset.Boolean {
			value = dataset.Number(value.Float())
		}
		values[i] = value
		if _, seen := index[value]; !seen {
			index[value], levels = 0, append(levels, value)
		}
	}
	slices.SortFunc(levels, dataset.Value.Compare)
	for i, level := range levels {
		index[level] = int32(i)
	}
	c := column{axis: newAxis(name, levels), rows: make([]int32, len(configs))}
	for i, value := range values {
		c.rows[i] = index[value]
	}
	return c, nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
