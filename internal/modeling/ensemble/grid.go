package ensemble

import (
	"cmp"
	"fmt"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling/template"
)

// MaxRegions bounds the regions that a number of divisions may ask for.
const MaxRegions = 4096

const (
	// paperDivisions is used once each of its regions can expect samplesPerRegion. Until then there are halves.
	paperDivisions, samplesPerRegion = 4, 8
	// Halving stops at a region for every sparsest samples, within these counts.
	fewestRegions, mostRegions, sparsest = 8, 64, 4
	// maxCategories is how many categories may each get a part of their own.
	maxCategories = 8
)

// axis is a parameter whose levels are cut into parts of about equal count.
type axis struct {
	dataset.Parameter
	parts int
}

func (a axis) level(config dataset.Config) int {
	level, _ := slices.BinarySearchFunc(a.Levels, config[a.Name], dataset.Value.Compare)
	return level
}

func (a axis) part(level int) int { return level * a.parts / len(a.Levels) }

func (a axis) levelsOf(part int) []dataset.Value {
	first := func(part int) int { return (part*len(a.Levels) + a.parts - 1) / a.parts }
	return a.Levels[first(part):first(part+1)]
}

// grid numbers the regions. The last axis varies fastest.
type grid struct {
	axes    []axis
	regions int
}

// location is a configuration in its region.
type location struct {
	config dataset.Config
	region int
}

func newGrid(space dataset.Space, divisions, samples int, templates []template.Template) (*grid, error) {
	const unlimited = MaxRegions * dataset.MaxConfigurations
	if divisions != 0 {
		if g := divide(space, max(divisions, 1), unlimited, nil); divisions > 0 && g.regions <= MaxRegions {
			return g, nil
		}
		return nil, fmt.Errorf("%d divisions of each parameter do not make from 1 to %d regions; give a smaller number above 0, or none", divisions, MaxRegions)
	}
	if g := divide(space, paperDivisions, unlimited, nil); g.regions <= min(samples/samplesPerRegion, mostRegions) {
		return g, nil
	}
	var named []string
	for _, t := range templates {
		named = slices.Concat(named, t.Sensitive, t.Inputs)
	}
	return divide(space, 2, min(max(samples/sparsest, fewestRegions), mostRegions), named), nil
}

// divide cuts as many axes as the limit allows: the named ones, and then those with most levels.
func divide(space dataset.Space, divisions, limit int, named []string) *grid {
	g := &grid{regions: 1, axes: make([]axis, len(space))}
	order := make([]*axis, len(space))
	for i, p := range space {
		g.axes[i], order[i] = axis{p, 1}, &g.axes[i]
	}
	claim := func(a *axis) int {
		if slices.Contains(named, a.Name) {
			return len(a.Levels) + dataset.MaxConfigurations
		}
		return len(a.Levels)
	}
	slices.SortStableFunc(order, func(a, b *axis) int { return cmp.Compare(claim(b), claim(a)) })
	for _, a := range order {
		parts := min(divisions, len(a.Levels))
		// Categories have no order to group them by.
		if a.Categorical() && divisions > 1 {
			parts = len(a.Levels)
			if parts > maxCategories {
				continue
			}
		}
		if g.regions*parts <= limit {
			a.parts, g.regions = parts, g.regions*parts
		}
	}
	return g
}

func (g *grid) locate(config dataset.Config) location {
	at := location{config: config}
	for _, a := range g.axes {
		if a.parts > 1 {
			at.region = at.region*a.parts + a.part(a.level(config))
		}
	}
	return at
}

// levels lists a region's levels of each parameter that is divided.
func (g *grid) levels(region int) dataset.Space {
	levels := dataset.Space{}
	for _, a := range slices.Backward(g.axes) {
		if a.parts > 1 {
			levels = slices.Insert(levels, 0, dataset.Parameter{Name: a.Name, Levels: a.levelsOf(region % a.parts)})
			region /= a.parts
		}
	}
	return levels
}
