package sampling

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"harness/internal/modeling/auto"
	"harness/internal/quantity"
)

const (
	// MinSamples is the fewest that support a claim about unsampled members.
	MinSamples = 10
	// maxAveraged random members stand for the space in an average.
	maxAveraged = 256
	// checkedSamples is how many of the latest samples test the model's forecasts.
	checkedSamples = 3
	// The expected error is raised by leastMargin + earlyMargin/samples, because
	// few samples can all miss a region where the surfaces differ.
	leastMargin, earlyMargin = 1.05, 1.5
)

// estimate returns an error that the true one is unlikely to exceed, or nil.
func estimate(model *auto.Model, samples int, sampled, unsampled []int) (*quantity.Fraction, error) {
	if len(unsampled) == 0 {
		return new(quantity.Fraction(expectedError(model, sampled))), nil
	}
	if samples < MinSamples || model.Blank() {
		return nil, nil
	}
	forecasts, err := model.Forecasts(checkedSamples)
	if err != nil {
		return nil, err
	}
	margin := (leastMargin + earlyMargin/float64(samples)) * max(1, surprise(forecasts))
	bound := margin * expectedError(model, unsampled)
	// Noisy samples raise the figure, but good ones may not hide a poorly known rest.
	if len(sampled) > 0 {
		share := float64(len(sampled)) / float64(len(sampled)+len(unsampled))
		bound = max(bound, (1-share)*bound+share*expectedError(model, sampled))
	}
	return new(quantity.Fraction(bound)), nil
}

func expectedError(model *auto.Model, members []int) float64 {
	return stat.Mean(model.ExpectedErrors(first(members, maxAveraged)), nil)
}

func meanError(misses []auto.Miss) float64 {
	sum := 0.0
	for _, miss := range misses {
		sum += miss.Error
	}
	return sum / float64(len(misses))
}

// surprise is 1 when errors are as large as the model said they would be.
func surprise(misses []auto.Miss) float64 {
	sum := 0.0
	for _, miss := range misses {
		sum += miss.Surprise * miss.Surprise
	}
	return math.Sqrt(sum / float64(len(misses)))
}
