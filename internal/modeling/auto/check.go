package auto

import (
	"math"
)

// CrossValidate is the mean relative error of predicting each sample from the others.
// The hypotheses were chosen knowing all of them, so it flatters a model with few samples.
func (m *Model) CrossValidate() (mean float64) {
	observed := m.mixture.observed
	for i, b := range m.mixture.leaveOneOut() {
		predicted, measured := m.scale.back(b.mean), m.scale.back(observed[i].value)
		mean += math.Abs(predicted-measured) / max(math.Abs(measured), m.scale.unit) / float64(len(observed))
	}
	return mean
}

// leaveOneOut is the belief about each observation that the others give.
func (m *mixture) leaveOneOut() []belief {
	return blend(len(m.observed), m.processes, func(p *process) []belief { return p.leaveOneOut(m.observed) })
}

// leaveOneOut is equation 5.12 of Rasmussen and Williams.
func (p *process) leaveOneOut(observed []observation) []belief {
	precision, weights := p.invert()
	beliefs := make([]belief, len(observed))
	for i, o := range observed {
		total, noise := 1/precision.At(i, i), o.noise(p.placed[i].noise)
		beliefs[i] = belief{mean: o.value - weights[i]*total, variance: max(total-noise, 0), noise: p.placed[i].noise}
	}
	return beliefs
}
