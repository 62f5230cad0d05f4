package ensemble

import (
	"slices"

	"harness/internal/dataset"
)

// coverage is the part of a space that some samples speak for. Held-out errors say
// nothing of a parameter that the samples never varied, or varied over a small part of its levels.
type coverage struct {
	axes []axis
	// covered has an entry for each level of each axis.
	covered [][]bool
}

// coverageOf covers the sampled categories, and the sampled range of a number with half of it again at each end.
func (g *grid) coverageOf(points []point) coverage {
	covered := make([][]bool, len(g.axes))
	for k, a := range g.axes {
		covered[k] = make([]bool, len(a.Levels))
		first, last := len(a.Levels), -1
		for _, p := range points {
			level := a.level(p.config)
			covered[k][level], first, last = true, min(first, level), max(last, level)
		}
		reach := (last - first + 1) / 2
		if !a.Categorical() {
			for level := max(first-reach, 0); level <= min(last+reach, len(a.Levels)-1) && last >= 0; level++ {
				covered[k][level] = true
			}
		}
	}
	return coverage{g.axes, covered}
}

func (c coverage) covers(config dataset.Config) bool {
	for k, a := range c.axes {
		if !c.covered[k][a.level(config)] {
			return false
		}
	}
	return true
}

// beyond counts the locations that it does not cover.
func (c coverage) beyond(locations []location) int {
	return len(slices.DeleteFunc(slices.Clone(locations), func(at location) bool { return c.covers(at.config) }))
}
