package evaluate

import (
	"context"
	"slices"

	"harness/internal/modeling"
	"harness/internal/quantity"
)

// Claimant reports whether a model says that its samples meet a target error.
type Claimant func(modeling.Problem, quantity.Fraction) (bool, error)

// Claims is how a model's claims fared. A run is asked after every sample up to the budget, and its first claim
// counts, as a campaign would stop there. A claim is true if the MAPE of the unsampled rest is then within the target.
type Claims struct {
	Made, True int
	// Samples is the median at which they were made, and 0 if none was.
	Samples int
}

// claim is a run's first. Its samples are 0 if it made none.
type claim struct {
	samples int
	true    bool
}

// firstClaim takes the rows in the order that they are sampled.
func (s Study) firstClaim(ctx context.Context, model Entrant, problem modeling.Problem, order []int) (claim, error) {
	if model.Claims == nil || s.TargetError == 0 {
		return claim{}, nil
	}
	for count := 1; count <= slices.Max(s.Budgets) && ctx.Err() == nil; count++ {
		problem.Samples = s.samples(order[:count])
		met, err := model.Claims(problem, s.TargetError)
		if err != nil {
			return claim{}, err
		}
		if met {
			surface, err := model.Predict(problem)
			if err != nil {
				return claim{}, err
			}
			return claim{count, s.compare(surface.Predictions, order[count:]).mape <= s.TargetError.Percent()}, nil
		}
	}
	return claim{}, ctx.Err()
}

func countClaims(claims []claim, budget int) Claims {
	var counted Claims
	var samples []int
	for _, c := range claims {
		if c.samples == 0 || c.samples > budget {
			continue
		}
		counted.Made, samples = counted.Made+1, append(samples, c.samples)
		if c.true {
			counted.True++
		}
	}
	if len(samples) > 0 {
		slices.Sort(samples)
		counted.Samples = samples[(len(samples)-1)/2]
	}
	return counted
}
