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

// hindsight is the log likelihood that an observation gains, on average, by being predicted from
// all the others and not only from those before it. The first sets the level either way.
func (m *mixture) hindsight() (gain float64) {
	n := len(m.observed)
	for _, p := range m.processes {
		precision, _ := p.invert()
		for i := range n {
			gain += math.Log(precision.At(i, i)) / 2 / float64(n)
			if i > 0 {
				gain += math.Log(p.factor.Data[i*n+i]) / float64(n-1)
			}
		}
	}
	return max(gain, 0) / float64(len(m.processes))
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
