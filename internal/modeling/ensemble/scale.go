package ensemble

import (
	"math"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling"
)

// scale measures errors relative to the metric, which zeros and changes of sign need a floor for.
type scale struct {
	// floor is the least size that an error is relative to.
	floor float64
	// unit is where asinh(value/unit) turns from a line into a logarithm.
	unit float64
	// negative says that a sample is below zero, so that a prediction may be.
	negative bool
}

func newScale(samples []dataset.Sample) scale {
	var sizes []float64
	var s scale
	for _, sample := range samples {
		s.negative = s.negative || sample.Mean < 0
		if sample.Mean != 0 {
			sizes = append(sizes, math.Abs(sample.Mean))
		}
	}
	slices.Sort(sizes)
	switch {
	case len(sizes) == 0:
		s.floor, s.unit = 1, 1
	case s.negative:
		s.floor, s.unit = sizes[len(sizes)/2], sizes[len(sizes)/2]
	case len(sizes) < len(samples):
		s.floor, s.unit = sizes[0], sizes[0]/2
	default:
		s.floor, s.unit = sizes[0], sizes[0]/100
	}
	return s
}

func (s scale) size(value float64) float64 { return max(math.Abs(value), s.floor) }

// miss is a term of equation 7.1 of the thesis.
func (s scale) miss(predicted, measured float64) float64 {
	return math.Abs(predicted-measured) / s.size(measured)
}

func (s scale) forward(value float64) float64 { return math.Asinh(value / s.unit) }

func (s scale) back(scaled float64) float64 {
	value := min(max(s.unit*math.Sinh(scaled), -math.MaxFloat64), math.MaxFloat64)
	if !s.negative {
		return max(value, 0)
	}
	return value
}

func (s scale) admits(value float64) bool { return finite(value) && (value >= 0 || s.negative) }

// around takes a margin in the units of forward.
func (s scale) around(value, margin float64) modeling.Prediction {
	centre := s.forward(value)
	return modeling.Prediction{Value: value, Low: min(s.back(centre-margin), value), High: max(s.back(centre+margin), value)}
}
