package auto

import (
	"math"
)

// CrossValidate is the mean relative error of predicting each sample from the others.
// The hypotheses were chosen knowing all of them, so it flatters a model with few samples.
func (m *Model) CrossValidate() (mean float64) {
	observed := m.mixture.observed
	for i, b := range blend(len(observed), m.mixture.processes, func(p *process) []belief { return p.leaveOneOut(observed) }) {
		predicted, measured := m.scale.back(b.mean), m.scale.back(observed[i].value)
		mean += math.Abs(predicted-measured) / max(math.Abs(measured), m.scale.unit) / float64(len(observed))
	}
	return mean
}

// leaveOneOut is equation 5.12 of Rasmussen and Williams.
func (p *process) leaveOneOut(observed []observation) []belief {
	precision, weights := p.invert()
	beliefs := make([]belief, len(observed))
	for i, o := range observed {
		beliefs[i] = belief{mean: o.value - weights[i]/precision.At(i, i), variance: 1 / precision.At(i, i)}
	}
	return beliefs
}
