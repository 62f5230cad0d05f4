package auto

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// hopeless caps a variance whose error is already thousands of percent.
const hopeless = 9

// ExpectedErrors is the relative error that the model expects of its prediction
// for each member.
func (m *Model) ExpectedErrors(members []int) []float64 {
	errors := make([]float64, len(members))
	for i, b := range m.beliefs(m.points(members)) {
		// E|exp(X)-1| for a centred normal X.
		variance := min(b.variance*square(relative(b.mean)), hopeless)
		errors[i] = math.Exp(variance/2) * math.Erf(math.Sqrt(variance/2))
	}
	return errors
}

// Miss is how a prediction made without a sample compares with that sample.
type Miss struct {
	// Error is relative to the sample.
	Error float64
	// Surprise is the error in deviations of the prediction and the sample's noise.
	Surprise float64
}

// miss takes a belief whose variance includes the noise.
func (m *Model) miss(b belief, o observation) Miss {
	predicted, measured := m.scale.back(b.mean), m.scale.back(o.value)
	return Miss{
		Error:    math.Abs(predicted-measured) / max(math.Abs(measured), m.scale.unit),
		Surprise: math.Abs(b.mean-o.value) / math.Sqrt(b.variance+square(leastSpread)),
	}
}

// Forecasts predicts the last count samples as the model would have before
// they were measured.
func (m *Model) Forecasts(count int) ([]Miss, error) {
	known := len(m.samples) - count
	earlier, err := m.Earlier(known)
	if err != nil {
		return nil, err
	}
	misses := make([]Miss, count)
	for i, b := range earlier.beliefs(m.samples[known:]) {
		o, _ := m.observation(m.samples[known+i])
		misses[i] = m.miss(belief{m.scale.forward(earlier.scale.back(b.mean)), b.variance + o.noise}, o)
	}
	return misses, nil
}

// CrossValidate predicts each sample from the others. The hypotheses were
// chosen knowing all of them, so it flatters a model with few samples.
func (m *Model) CrossValidate() []Miss {
	observed := m.mixture.observed
	blended := blend(len(observed), m.mixture.processes, func(p *process) []belief { return p.leaveOneOut(observed) })
	misses := make([]Miss, len(observed))
	for i, o := range observed {
		misses[i] = m.miss(blended[i], o)
	}
	return misses
}

// leaveOneOut is equation 5.12 of Rasmussen and Williams.
func (p *process) leaveOneOut(observed []observation) []belief {
	n := len(observed)
	weights := blas64.Vector{N: n, Inc: 1, Data: slices.Clone(p.whitened)}
	blas64.Trsv(blas.Trans, p.factor, weights)
	factor := p.factor
	factor.Data = slices.Clone(factor.Data)
	// A Cholesky factor has a positive diagonal, so it can be inverted.
	inverse, _ := lapack64.Potri(factor)
	beliefs := make([]belief, n)
	for i, o := range observed {
		precision := inverse.Data[i*inverse.Stride+i]
		beliefs[i] = belief{o.value - weights.Data[i]/precision, 1 / precision}
	}
	return beliefs
}
