package sampling

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"harness/internal/modeling"
	"harness/internal/modeling/auto"
	"harness/internal/record"
)

const (
	// uniformSamples are drawn before the model has a say, as in the paper.
	uniformSamples = 2
	// The paper gives neither the number of bins nor what gain is significant.
	binCount        = 10
	significantGain = 0.05
	// plateauSamples is how many in a row must bring no such gain, from plateauStart samples on.
	plateauSamples, plateauStart = 2, 10
	// maxBinned random candidates stand for the rest.
	maxBinned = 4096
)

// drawByBins draws a candidate by equation 6 of the Ensemble paper. Without
// legacy data, predictions are binned in its place.
func drawByBins(model *auto.Model, p modeling.Problem, members unknowns) int {
	candidates := first(members.candidates, maxBinned)
	if len(p.Samples) < uniformSamples {
		return candidates[0]
	}
	values, widths := make([]float64, len(candidates)), make([]float64, len(candidates))
	for i, prediction := range model.Predict(candidates) {
		values[i], widths[i] = prediction.Value, prediction.High-prediction.Low
	}
	if legacy := model.LegacyValues(candidates); legacy != nil {
		values = legacy
	}
	widest := floats.Max(widths)
	if widest == 0 || math.IsInf(widest, 0) {
		return candidates[0]
	}
	// A squared error is proportional to the squared width of its interval.
	floats.Scale(1/widest, widths)
	floats.Mul(widths, widths)
	if len(members.pending) > 0 {
		floats.Mul(widths, varianceLeft(model, candidates, members.pending))
	}
	source := rand.NewPCG(p.Seed, uint64(len(p.Samples)+len(members.pending)))
	return candidates[int(distuv.NewCategorical(binChances(values, widths), source).Rand())]
}

// binChances gives each bin of values a chance in proportion to its mean squared
// error, and splits that evenly among the bin's members.
func binChances(values, squaredErrors []float64) []float64 {
	lowest, span := floats.Min(values), floats.Max(values)-floats.Min(values)
	bins := make([]int, len(values))
	var counts, means [binCount]float64
	for i, value := range values {
		if span > 0 {
			// The nudge keeps rounding from moving a value that is on an edge.
			bins[i] = min(int(binCount*((value-lowest)/span)+tie), binCount-1)
		}
		counts[bins[i]]++
	}
	for i, bin := range bins {
		means[bin] += squaredErrors[i] / counts[bin]
	}
	total := floats.Sum(means[:])
	chances := make([]float64, len(values))
	for i, bin := range bins {
		chances[i] = means[bin] / total / counts[bin]
	}
	return chances
}

// plateau stops when the cross-validated error has not fallen significantly
// with either of the latest samples.
func plateau(model *auto.Model, samples int) (record.StopReason, error) {
	if samples < plateauStart {
		return "", nil
	}
	after := model.CrossValidate()
	for back := 1; back <= plateauSamples; back++ {
		earlier, err := model.Earlier(samples - back)
		if err != nil {
			return "", err
		}
		before := earlier.CrossValidate()
		if after < (1-significantGain)*before {
			return "", nil
		}
		after = before
	}
	return record.Plateau, nil
}
