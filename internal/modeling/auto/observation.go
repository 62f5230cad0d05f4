package auto

import (
	"math"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling"
)

// pooledRuns is how many runs' worth of say the hypothesis has in a sample's
// noise, beside the sample's own. Three runs that happen to agree do not make it exact.
const pooledRuns = 4

// leastNoise is the relative deviation below which runs count as equal.
const leastNoise = 1e-3

// observation is a sample on its scale.
type observation struct {
	point int
	value float64
	// runs is 0 where a table gave a standard error without a count.
	runs float64
	// stated is the variance of value that the sample itself shows, which is 0 for one run.
	stated float64
}

// noise is the variance of the value, where a run is expected to have the given one.
func (o observation) noise(ofRun float64) float64 {
	if o.runs == 0 {
		return o.stated
	}
	return ((o.runs-1)*o.stated + pooledRuns*ofRun/o.runs) / (o.runs - 1 + pooledRuns)
}

// scatterLikelihood is the log chance of the scatter between the runs, less a constant. The true
// variance has a scaled inverse chi-squared distribution round the expected one, so the ratio follows F.
func (o observation) scatterLikelihood(ofRun float64) float64 {
	if o.runs < 2 {
		return 0
	}
	freedom := o.runs - 1
	ratio := freedom * max(o.stated*o.runs, square(leastNoise)) / (pooledRuns * ofRun)
	return freedom/2*math.Log(ratio) - (freedom+pooledRuns)/2*math.Log1p(ratio)
}

// repeats is how many runs beyond the first vouch for the noise. A standard error alone stands for several.
func (o observation) repeats() int {
	if o.runs == 0 {
		return pooledRuns
	}
	return int(o.runs) - 1
}

// showsItsNoise is modeling.ShowsItsNoise.
func (o observation) showsItsNoise() bool {
	return modeling.ShowsItsNoise(dataset.Sample{Runs: int(o.runs), StdErr: math.Sqrt(o.stated)})
}

// observe returns one observation for each sampled point, in order of point.
func observe(s scale, samples []dataset.Sample, points []int) []observation {
	byPoint := map[int][]observation{}
	for i, sample := range samples {
		o := observation{point: points[i], value: s.forward(sample.Mean), runs: float64(sample.Runs), stated: s.noise(sample)}
		switch {
		case o.stated == 0:
			o.runs = max(o.runs, 1)
		case o.runs == 1:
			o.runs = 0
		}
		byPoint[o.point] = append(byPoint[o.point], o)
	}
	observed := make([]observation, 0, len(byPoint))
	for point, same := range byPoint {
		merged, count := observation{point: point, runs: same[0].runs}, float64(len(same))
		for _, o := range same {
			merged.value += o.value / count
			merged.stated += o.stated / square(count)
		}
		observed = append(observed, merged)
	}
	slices.SortFunc(observed, func(a, b observation) int { return a.point - b.point })
	return observed
}
