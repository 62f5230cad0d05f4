package sampling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"harness/internal/modeling"
	"harness/internal/modeling/auto"
	"harness/internal/quantity"
)

// The model tells noise from a rough surface only by repeats. While the noise is over
// noticeable times the target, repeatShare of the samples' number are spent on them.
const noticeable, repeatShare = 0.5, 0.1

// usualTarget stands in where there is none.
const usualTarget = 0.1

// needsRepeat reports whether the noise is too little known for how large it is.
func needsRepeat(model *auto.Model, samples int, target quantity.Fraction) bool {
	if samples < MinSamples {
		return false
	}
	if target == 0 {
		target = usualTarget
	}
	known := model.NoiseIsMeasured() && float64(model.Repeats()) >= repeatShare*float64(samples)
	return !known && model.Scatter() > noticeable*float64(target)
}

// doubtful is the first of the repeatable members whose runs the model cannot believe yet.
func doubtful(model *auto.Model, repeatable []int) (int, bool, error) {
	if len(repeatable) == 0 {
		return 0, false, nil
	}
	suspects, err := model.Suspects()
	for _, member := range repeatable {
		if slices.Contains(suspects, member) {
			return member, true, err
		}
	}
	return 0, false, err
}

// quietest is the sampled member whose run says most about the host's speed, for its cost.
func quietest(model *auto.Model, p modeling.Problem, members []int, costs Costs) int {
	prices := model.Joint(members[:1], members).ColumnNoise
	for i, member := range members {
		prices[i] = math.Sqrt(prices[i]) * (costs.taken(p.Space[member]) + costs.extra(p.Space[member]))
	}
	return members[floats.MinIdx(prices)]
}
