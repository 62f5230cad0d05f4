package auto

import (
	"math"

	"harness/internal/modeling"
)

// The half-widths of a 90% interval, in deviations. The error at an unsampled
// point has heavier tails than a normal one, as the samples have missed some of the surface.
const normalInterval, interval = 1.645, 2.1

// leastDeviation keeps an interval from having no width.
const leastDeviation = 1e-4

// leastRepeats is how many runs beyond a configuration's first it takes to tell noise from a rough surface.
const leastRepeats = 2

// denoisingSamples is the fewest that may overrule one of their number.
const denoisingSamples = 8

// Predict needs a model with at least one sample.
func (m *Model) Predict(members []int) []modeling.Prediction {
	points := m.points(members)
	predictions := make([]modeling.Prediction, len(members))
	for i, b := range m.mixture.beliefs(points) {
		// A mean of a sign that was never seen moves to zero, and takes its interval along.
		b.mean = m.scale.forward(m.scale.back(b.mean))
		value, kept := m.value(points[i], b)
		reach := m.reach(points[i], b)
		low, high := b.mean-reach, b.mean+reach
		if o, sampled := m.observation(points[i]); sampled {
			own := normalInterval * max(math.Sqrt(o.noise(b.noise)), leastDeviation)
			switch {
			case kept && !m.mayBeWild(o):
				low, high = value-own, value+own
			case kept || !m.NoiseIsMeasured():
				// What was measured may be the truth, however odd it looks.
				low, high = min(low, o.value-own/2), max(high, o.value+own/2)
			}
		}
		predictions[i] = modeling.Prediction{Value: m.scale.back(value), Low: m.scale.back(low), High: m.scale.back(high)}
	}
	return predictions
}

// reach is the half-width of a point's interval, on the scale.
func (m *Model) reach(point int, b belief) float64 {
	if b.sampled {
		return normalInterval * max(math.Sqrt(b.variance), leastDeviation)
	}
	if !m.NoiseIsMeasured() {
		b.variance += b.noise
	}
	if m.inGap(point) {
		b.variance += square(max(gapSpreads*m.mixture.spread, leastGapDoubt))
	}
	return interval * max(math.Sqrt(b.variance), leastDeviation)
}

// value is what is predicted at a point, on the scale, and whether that is the point's sample.
func (m *Model) value(point int, b belief) (value float64, kept bool) {
	if o, sampled := m.observation(point); sampled && m.keeps(o) {
		return o.value, true
	}
	return b.mean, false
}

// keeps reports whether a sample is its own prediction. It is if it has the runs to stand alone,
// if the whole space is measured or hardly any, or if the model has not seen it or cannot account for it.
func (m *Model) keeps(o observation) bool {
	_, seen := m.mixture.wildChance[o.point]
	return m.complete || len(m.observed) < denoisingSamples || o.showsItsNoise() || !seen || m.mayBeWild(o)
}

// Repeats is how many runs beyond their configurations' first vouch for the noise.
func (m *Model) Repeats() int { return m.repeats }

// NoiseIsMeasured reports whether repeats have shown how far a run lies from its configuration's true value.
// Until they have, what looks like noise may be the surface itself, and counts as error.
func (m *Model) NoiseIsMeasured() bool { return m.repeats >= leastRepeats }
