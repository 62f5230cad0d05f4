package ensemble

import (
	"math"
	"slices"

	"harness/internal/dataset"
)

const (
	// wideSpan is the ratio of largest to smallest level from which a black box sees a parameter's logarithm.
	wideSpan = 8
	// maxIndicators is how many categories of one parameter may become features.
	maxIndicators = 32
)

// feature is a number drawn from a configuration, which runs from low to high over the space.
type feature struct {
	name      string
	of        func(dataset.Config) float64
	low, high float64
}

type features []feature

// levelsOf is the named parameters, or else all that vary. Each category but the first is a feature of 0 or 1.
func levelsOf(space dataset.Space, names []string) features {
	if len(names) == 0 {
		names = slices.DeleteFunc(slices.Clone(space), func(p dataset.Parameter) bool { return len(p.Levels) < 2 }).Names()
	}
	var all features
	for _, name := range names {
		p := space[slices.Index(space.Names(), name)]
		if !p.Categorical() {
			all = append(all, feature{name, func(c dataset.Config) float64 { return c[name].Float() }, p.Levels[0].Float(), p.Levels[len(p.Levels)-1].Float()})
		} else if len(p.Levels) <= maxIndicators {
			for _, level := range p.Levels[1:] {
				all = append(all, feature{name + ":" + level.String(), func(c dataset.Config) float64 { return dataset.Bool(c[name] == level).Float() }, 0, 1})
			}
		}
	}
	return all
}

// logarithmic takes the logarithm of each feature that is above zero and spans at least a ratio.
func (all features) logarithmic(span float64) features {
	all = slices.Clone(all)
	for i, f := range all {
		if f.low > 0 && f.high >= span*f.low {
			all[i] = feature{f.name, func(c dataset.Config) float64 { return math.Log(f.of(c)) }, math.Log(f.low), math.Log(f.high)}
		}
	}
	return all
}

// normalized makes each feature run from 0 to 1.
func (all features) normalized() features {
	var scaled features
	for _, f := range all {
		if f.high > f.low {
			scaled = append(scaled, feature{f.name, func(c dataset.Config) float64 { return (f.of(c) - f.low) / (f.high - f.low) }, 0, 1})
		}
	}
	return scaled
}

func (all features) of(config dataset.Config) []float64 {
	x := make([]float64, len(all))
	for i, f := range all {
		x[i] = f.of(config)
	}
	return x
}

// terms names the coefficients of a relation with one for the level, and one for each feature.
func (all features) terms(level, slope string) []string {
	names := []string{level}
	for _, f := range all {
		names = append(names, slope+"("+f.name+")")
	}
	return names
}
