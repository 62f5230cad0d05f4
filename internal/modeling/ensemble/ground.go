package ensemble

import (
	"slices"

	"harness/internal/dataset"
)

// ground is the part of a space that some samples speak for. Held-out errors say
// nothing of a parameter that the samples never varied, or varied over a small part of its levels.
type ground struct {
	axes []axis
	// covered has an entry for each level of each axis.
	covered [][]bool
}

// groundOf covers the sampled categories, and the sampled range of a number with half of it again at each end.
func (g *grid) groundOf(points []point) ground {
	covered := make([][]bool, len(g.axes))
	for k, a := range g.axes {
		covered[k] = make([]bool, len(a.Levels))
		first, last := len(a.Levels), -1
		for _, p := range points {
			level := a.level(p.config)
			covered[k][level], first, last = true, min(first, level), max(last, level)
		}
		if reach := (last - first + 1) / 2; !a.Categorical() {
			for level := max(first-reach, 0); level <= min(last+reach, len(a.Levels)-1) && last >= 0; level++ {
				covered[k][level] = true
			}
		}
	}
	return ground{g.axes, covered}
}

func (g ground) covers(config dataset.Config) bool {
	for k, a := range g.axes {
		if !g.covered[k][a.level(config)] {
			return false
		}
	}
	return true
}

// beyond counts the sites that it does not cover.
func (g ground) beyond(sites []site) int {
	return len(slices.DeleteFunc(slices.Clone(sites), func(at site) bool { return g.covers(at.config) }))
}
