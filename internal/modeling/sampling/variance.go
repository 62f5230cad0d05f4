package sampling

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"harness/internal/modeling"
	"harness/internal/modeling/auto"
)

const (
	// A random maxReferences members stand for the space, and at most
	// maxCandidates are compared, so that a choice takes bounded time.
	maxReferences, maxCandidates = 128, 256
	// sizeWeight is the power of its predicted size by which a member counts:
	// 0 would serve only relative error, and 1 only absolute error.
	sizeWeight = 0.4
	// tie is the relative gain that counts as rounding.
	tie = 1e-6
)

// chooseByVariance serves the host's packing while a sample may change that, and otherwise the whole space.
func chooseByVariance(model *auto.Model, p modeling.Problem, goal *PackingGoal, members unknowns) (int, error) {
	if goal != nil && len(p.Samples) >= surveySamples {
		if member, decisive, err := mostDecisive(model, p, *goal, members); decisive || err != nil {
			return member, err
		}
	}
	return mostInformative(model, members), nil
}

// mostInformative returns the candidate whose sample would most reduce the
// summed deviation of the members that are neither sampled nor pending.
func mostInformative(model *auto.Model, members unknowns) int {
	references, candidates := first(members.rest, maxReferences), first(members.candidates, maxCandidates)
	joint := foresee(model, references, candidates, members.pending)
	largest := floats.Max(joint.RowMean)
	gains := make([]float64, len(candidates))
	for r, variance := range joint.RowVariance {
		weight := math.Exp(sizeWeight * (joint.RowMean[r] - largest))
		for c, covariance := range joint.Covariance.RawRowView(r) {
			// Counting a candidate's gain on itself would favour noise, which
			// teaches nothing about the rest.
			if references[r] != candidates[c] {
				left := max(variance-covariance*covariance/joint.ColumnVariance[c], 0)
				gains[c] += weight * (math.Sqrt(variance) - math.Sqrt(left))
			}
		}
	}
	best := 0
	for c, gain := range gains {
		if gain > gains[best]*(1+tie) {
			best = c
		}
	}
	return candidates[best]
}
