package auto

import (
	"slices"

	"harness/internal/dataset"
)

// pooledRuns is how many runs' worth of say the other samples have in a
// sample's noise. Three runs that happen to agree do not make a sample exact.
const pooledRuns = 3

// observation is a sample on its scale.
type observation struct {
	point int
	value float64
	// noise is the variance of value, or 0 where it is unknown.
	noise float64
}

// observe returns one observation for each sampled point, in order of point.
func observe(s scale, samples []dataset.Sample, points []int) []observation {
	pooled := runVariance(s, samples)
	repeats := map[int][]observation{}
	for i, sample := range samples {
		o := observation{points[i], s.forward(sample.Mean), s.noise(sample)}
		if runs := float64(sample.Runs); runs > 1 || runs == 1 && o.noise == 0 {
			o.noise = ((runs-1)*o.noise + pooledRuns*pooled/runs) / (runs - 1 + pooledRuns)
		}
		repeats[o.point] = append(repeats[o.point], o)
	}
	observed := make([]observation, 0, len(repeats))
	for point, same := range repeats {
		merged, count := observation{point: point}, float64(len(same))
		for _, o := range same {
			merged.value += o.value / count
			merged.noise += o.noise / square(count)
		}
		observed = append(observed, merged)
	}
	slices.SortFunc(observed, func(a, b observation) int { return a.point - b.point })
	return observed
}

// runVariance is the typical variance of one run, or 0 if none was repeated.
// It is a median, so that one erratic configuration does not blur the others.
func runVariance(s scale, samples []dataset.Sample) float64 {
	var variances []float64
	for _, sample := range samples {
		if sample.Runs > 1 && sample.StdErr > 0 {
			// The median of a sample variance falls short of its mean (Wilson and Hilferty).
			short := 1 - 2/(9*float64(sample.Runs-1))
			variances = append(variances, s.noise(sample)*float64(sample.Runs)/(short*short*short))
		}
	}
	if len(variances) == 0 {
		return 0
	}
	slices.Sort(variances)
	return variances[len(variances)/2]
}
