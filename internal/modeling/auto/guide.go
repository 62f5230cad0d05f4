package auto

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"harness/internal/dataset"
)

// leastSpread stands in for the deviation of a flat surface.
const leastSpread = 1e-6

// The effects absorb part of the legacy data's noise. doubtShare of it is taken to show in the remainders, and as much to stay in the guide.
const doubtShare = 0.6

// guide is a legacy dataset, made whole and taken apart for use as a prior.
type guide struct {
	// legacy is the dataset's index in the problem.
	legacy int
	scale  scale
	// values has an entry for each point: scaled, less their mean, which is level.
	values []float64
	level  float64
	spread float64
	// smooth is the part of each value that the effects explain. rough is the
	// rest, less what the stated noise accounts for, and roughness its deviation.
	smooth, rough []float64
	roughness     float64
	// doubt is the variance of each value's error, from noise or from interpolation.
	doubt []float64
	// noisiness is the logarithm of each point's noise over the typical one, and 0 where no noise is stated.
	noisiness []float64
	effects
	slides []slide
	bounds []bound
}

// newGuide takes a dataset's samples and the point of each.
func newGuide(l *layout, samples []dataset.Sample, points []int, seed uint64) (*guide, error) {
	g := &guide{scale: newScale(samples), values: make([]float64, len(l.levels)), doubt: make([]float64, len(l.levels))}
	observed := observe(g.scale, samples, points)
	if err := g.interpolate(l, observed, seed); err != nil {
		return nil, err
	}
	mean, deviation := stat.PopMeanStdDev(g.values, nil)
	floats.AddConst(-mean, g.values)
	g.level, g.spread = mean, leastSpread
	if deviation > leastSpread {
		g.spread = deviation
	}
	g.effects, g.rough = newEffects(l, g.values)
	g.smooth = floats.SubTo(make([]float64, len(g.values)), g.values, g.rough)
	g.discountNoise(observed)
	g.noisiness = noisePattern(l, observed)
	g.slides = newSlides(l, g.smooth)
	g.bounds = newBounds(l, g.smooth, g.effects)
	return g, nil
}

// interpolate sets the values, and the doubt of those that were not measured.
func (g *guide) interpolate(l *layout, observed []observation, seed uint64) error {
	measured := make([]bool, len(l.levels))
	for _, o := range observed {
		g.values[o.point], measured[o.point] = o.value, true
	}
	var missing []int
	for point := range measured {
		if !measured[point] {
			missing = append(missing, point)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	direct, err := newMixture(newPrior(l, nil, observed), observed, len(missing), seed)
	if err != nil {
		return err
	}
	for i, b := range direct.beliefs(missing) {
		g.values[missing[i]], g.doubt[missing[i]] = b.mean, b.variance
	}
	return nil
}

// discountNoise shrinks each remainder by the share of it that the sample's standard error explains.
func (g *guide) discountNoise(observed []observation) {
	var total, noise float64
	for _, o := range observed {
		total, noise = total+square(g.rough[o.point]), noise+o.stated
	}
	genuine := max(total-doubtShare*noise, total/10) / float64(len(observed))
	g.roughness = math.Sqrt(genuine)
	for _, o := range observed {
		if o.stated > 0 {
			g.rough[o.point] *= genuine / (genuine + o.stated)
			g.doubt[o.point] = doubtShare * o.stated
		}
	}
}

// noisePattern is the main effects on the logarithm of a run's deviation.
func noisePattern(l *layout, observed []observation) []float64 {
	pattern := make([]float64, len(l.levels))
	stated := slices.DeleteFunc(slices.Clone(observed), func(o observation) bool { return o.stated == 0 })
	if len(stated) == 0 {
		return pattern
	}
	logarithms := make([]float64, len(stated))
	for i, o := range stated {
		logarithms[i] = math.Log(o.stated*max(o.runs, 1)) / 2
	}
	mean := stat.Mean(logarithms, nil)
	for i, o := range stated {
		pattern[o.point] = logarithms[i] - mean
	}
	_, rest := newEffects(l, pattern)
	floats.Sub(pattern, rest)
	return pattern
}
