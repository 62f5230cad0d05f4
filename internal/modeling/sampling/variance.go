package sampling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// A random maxReferences members stand for the space, and at most
	// maxCandidates are compared, so that a choice takes bounded time.
	maxReferences, maxCandidates = 128, 256
	// curiosity is the power of its own variance by which a run's gain is raised. A doubtful
	// run also shows which hypotheses hold and how large the errors are, which no covariance counts.
	curiosity = 0.15
	// tie is the relative gain that counts as rounding.
	tie = 1e-6
)

// mostInformative returns the choice whose run would most reduce, for its cost,
// the summed deviation of the members that are neither sampled nor pending.
func (c chooser) mostInformative(choices []int) int {
	references := first(c.members.rest, maxReferences)
	// A joint needs a row even when the whole space is sampled.
	joint := foresee(c.model, slices.Concat(references, choices[:1]), choices, c.members.pending)
	weigh := bySize(joint.RowMean)
	gains := make([]float64, len(choices))
	for r, reference := range references {
		variance, weight := joint.RowVariance[r], weigh(joint.RowMean[r])
		for i, covariance := range joint.Covariance.RawRowView(r) {
			if reference != choices[i] {
				left := max(variance-covariance*covariance/joint.ColumnVariance[i], 0)
				gains[i] += weight * (math.Sqrt(variance) - math.Sqrt(left))
			}
		}
	}
	// A run's gain on its own configuration teaches nothing about the rest. It
	// counts only against repeats, which near the end of a space have no other.
	if len(c.members.repeatable) > 0 {
		share := float64(len(references)+1) / float64(len(c.members.rest)+1)
		for i, total := range joint.ColumnVariance {
			noise := min(joint.ColumnNoise[i], total)
			gains[i] += share * weigh(joint.ColumnMean[i]) * math.Sqrt(total-noise) * (1 - math.Sqrt(noise/total))
		}
	}
	for i, seconds := range c.costs(choices) {
		gains[i] *= math.Pow(max(joint.ColumnVariance[i]-joint.ColumnNoise[i], 0), curiosity) / seconds
	}
	best := 0
	for i, gain := range gains {
		if gain > gains[best]*(1+tie) {
			best = i
		}
	}
	return choices[best]
}

// bySize weighs a member by its predicted logarithm, so that relative and absolute errors count about equally.
func bySize(logarithms []float64) func(float64) float64 {
	doubled := floats.ScaleTo(make([]float64, len(logarithms)), 2, logarithms)
	rootMeanSquare := (floats.LogSumExp(doubled) - math.Log(float64(len(doubled)))) / 2
	return func(logarithm float64) float64 { return 1 + math.Exp(min(logarithm-rootMeanSquare, wildest)) }
}
