package auto

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"harness/internal/dataset"
)

// leastSpread stands in for the deviation of a flat surface.
const leastSpread = 1e-6

// guide is a legacy dataset, made whole and taken apart for use as a prior.
type guide struct {
	// legacy is the dataset's index in the problem.
	legacy int
	scale  scale
	// values has an entry for each point: scaled, less their mean, which is level.
	values []float64
	level  float64
	// doubt is the variance of each value: its noise where it was measured,
	// and the error of interpolation elsewhere.
	doubt  []float64
	spread float64
	effects
	slides []slide
}

// newGuide takes a dataset's samples and the point of each.
func newGuide(l *layout, samples []dataset.Sample, points []int, seed uint64) (*guide, error) {
	g := &guide{scale: newScale(samples), values: make([]float64, len(l.levels)), doubt: make([]float64, len(l.levels))}
	observed := observe(g.scale, samples, points)
	measured := make([]bool, len(l.levels))
	for _, o := range observed {
		g.values[o.point], g.doubt[o.point], measured[o.point] = o.value, o.noise, true
	}
	var missing []int
	for point := range measured {
		if !measured[point] {
			missing = append(missing, point)
		}
	}
	if len(missing) > 0 {
		direct, err := newMixture(newPrior(l, nil, observed), observed, len(missing), seed)
		if err != nil {
			return nil, err
		}
		for i, b := range direct.beliefs(missing) {
			g.values[missing[i]], g.doubt[missing[i]] = b.mean, b.variance
		}
	}
	mean, deviation := stat.PopMeanStdDev(g.values, nil)
	floats.AddConst(-mean, g.values)
	g.level, g.spread = mean, leastSpread
	if deviation > leastSpread {
		g.spread = deviation
	}
	g.effects = newEffects(l, g.values)
	g.slides = newSlides(l, g.values)
	return g, nil
}
