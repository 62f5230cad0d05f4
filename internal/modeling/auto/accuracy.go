package auto

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// hopeless caps a squared error on the scale that is already thousands of percent.
const hopeless = 9

// Accuracy is what the model believes of the mean relative error of its
// predictions. Each hypothesis gives that error a log-normal distribution.
type Accuracy struct {
	byHypothesis []distuv.LogNormal
	// Noise is the part of the error that more samples cannot remove, as no repeats show it to be noise.
	Noise float64
}

// Quantile is the error that is not exceeded with the given chance.
func (a Accuracy) Quantile(chance float64) float64 {
	low, high := math.Log(leastSpread), math.Log(1/leastSpread)
	for range 40 {
		middle, below := (low+high)/2, 0.0
		for _, d := range a.byHypothesis {
			below += d.CDF(math.Exp(middle)) / float64(len(a.byHypothesis))
		}
		if below < chance {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Exp(high)
}

// Reviewed is the same model, whose accuracy is also judged by hypotheses from further searches. One search
// gives an estimate that is off by about 6% of itself, and a campaign would stop on the first that falls low.
func (m *Model) Reviewed() (*Model, error) {
	const searches = 2
	reviewed := *m
	for search := range uint64(searches) {
		other, err := newMixture(m.prior, m.observed, len(m.members), ^m.problem.Seed-search)
		if err != nil {
			return nil, err
		}
		reviewed.critics = slices.Concat(reviewed.critics, other.processes)
	}
	return &reviewed, nil
}

// Accuracy is over members that are in a random order. It takes each hypothesis in turn to be
// true, so it counts their disagreement, and their doubt about how large the errors are.
func (m *Model) Accuracy(members []int) Accuracy {
	points, processes := m.points(members), slices.Concat(m.mixture.processes, m.critics)
	views := make(map[*process]*view, len(processes))
	for _, p := range processes {
		views[p] = new(p.view(points))
	}
	predicted := blend(len(points), m.mixture.processes, func(p *process) []belief { return views[p].beliefs })
	var a Accuracy
	count, unproven := float64(len(points)), !m.NoiseIsMeasured()
	errors := make([]float64, len(points))
	for _, p := range processes {
		v := views[p]
		var alone, together float64
		for i, b := range v.beliefs {
			variance, gain := b.variance, relative(predicted[i].mean)
			value, kept := m.value(points[i], predicted[i])
			if unproven {
				a.Noise += relativeError(0, gain*gain*(b.noise+v.placed[i].nugget)) / count / float64(len(processes))
			}
			// A kept sample's noise is in its distance from the mean already.
			if unproven && !kept {
				variance += b.noise
			}
			errors[i] = relativeError(gain*(value-b.mean), gain*gain*variance)
			alone += square(errors[i]) / count
			// Errors that are correlated do not average out. Neighbours in the random order stand for all pairs.
			if i > 0 {
				correlation := p.covariance(v, i, v, i-1) / math.Sqrt(variance*(v.beliefs[i-1].variance+variance-b.variance)+square(square(leastSpread)))
				together += min(square(correlation), 1) * errors[i] * errors[i-1] / count
			}
		}
		mean := max(floats.Sum(errors)/count+p.wildError(), leastSpread)
		// The size of a normal error has a variance of π/2-1 times its squared mean.
		spread := math.Log1p((math.Pi/2-1)*(alone/count+together)/square(mean)) + square(leastSpread)
		a.byHypothesis = append(a.byHypothesis, distuv.LogNormal{Mu: math.Log(mean) - spread/2, Sigma: math.Sqrt(spread)})
	}
	return a
}

// wildError is the wild samples' part of the mean error, as the rest of the space may hold as many like them.
func (p *process) wildError() (sum float64) {
	if !slices.ContainsFunc(p.wild, func(w wildness) bool { return w >= farOut }) {
		return 0
	}
	precision, weights := p.invert()
	for i, w := range p.wild {
		if w >= farOut {
			sum += min(math.Abs(weights[i]/precision.At(i, i)), 1) / float64(len(p.wild))
		}
	}
	return sum
}

// relativeError is E|exp(X)-1| for a normal X.
func relativeError(mean, variance float64) float64 {
	variance = min(max(variance, square(leastSpread)), hopeless)
	mean = min(mean, math.Sqrt(hopeless))
	root := math.Sqrt(2 * variance)
	return math.Exp(mean+variance/2)*math.Erf((mean+variance)/root) - math.Erf(mean/root)
}
