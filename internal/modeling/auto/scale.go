package auto

import (
	"math"
	"slices"

	"harness/internal/dataset"
)

// scale maps a metric to the axis on which it is modeled: asinh(value/unit).
// That is a logarithm far from zero, so that differences are relative errors,
// and a straight line near zero, where a logarithm has no value.
type scale struct {
	unit float64
	// least and most keep predictions to a sign that has been seen.
	least, most float64
}

// farBelow puts the unit so far under every value that the scale is a logarithm.
const farBelow = 1e-9

func newScale(samples []dataset.Sample) scale {
	var sizes []float64
	s := scale{unit: 1}
	for _, sample := range samples {
		switch {
		case sample.Mean > 0:
			s.most = math.Inf(1)
		case sample.Mean < 0:
			s.least = math.Inf(-1)
		default:
			continue
		}
		sizes = append(sizes, math.Abs(sample.Mean))
	}
	slices.Sort(sizes)
	switch {
	case len(sizes) == 0:
		s.most = math.Inf(1)
	case s.least < 0 && s.most > 0:
		s.unit = sizes[len(sizes)/2]
	case len(sizes) < len(samples):
		s.unit = sizes[0] / 2
	default:
		s.unit = sizes[0] * farBelow
	}
	return s
}

func (s scale) forward(value float64) float64 { return math.Asinh(value / s.unit) }

func (s scale) back(scaled float64) float64 {
	value := min(max(s.unit*math.Sinh(scaled), -math.MaxFloat64), math.MaxFloat64)
	return min(max(value, s.least), s.most)
}

// noise is the variance of a sample's mean on this scale, by the delta method.
func (s scale) noise(sample dataset.Sample) float64 {
	return square(sample.StdErr / math.Hypot(sample.Mean, s.unit))
}

// relative converts a small step on the scale into a share of the value. Zero
// has no relative error, so values below the unit count as the unit.
func relative(scaled float64) float64 {
	return min(1/math.Abs(math.Tanh(scaled)), math.Cosh(scaled))
}

func square(x float64) float64 { return x * x }
