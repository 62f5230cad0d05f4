package sampling

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"harness/internal/modeling"
	"harness/internal/modeling/auto"
	"harness/internal/quantity"
)

const (
	// minSamples is the fewest that support a claim about unsampled members.
	minSamples = 8
	// maxAveraged random members stand for the space in an average.
	maxAveraged = 256
	// checkedSamples is how many of the latest samples test the model's forecasts.
	checkedSamples = 3
	margin         = 1.2
)

func estimate(model *auto.Model, p modeling.Problem, sampled, unsampled []int) (*quantity.Fraction, error) {
	if len(unsampled) == 0 {
		return new(quantity.Fraction(stat.Mean(model.ExpectedErrors(first(sampled, maxAveraged)), nil))), nil
	}
	if len(p.Samples) < minSamples {
		return nil, nil
	}
	forecasts, err := model.Forecasts(checkedSamples)
	if err != nil {
		return nil, err
	}
	surprise := 0.0
	for _, f := range forecasts {
		surprise += f.Surprise * f.Surprise / checkedSamples
	}
	expected := stat.Mean(model.ExpectedErrors(first(unsampled, maxAveraged)), nil)
	return new(quantity.Fraction(margin * expected * max(1, math.Sqrt(surprise)))), nil
}
