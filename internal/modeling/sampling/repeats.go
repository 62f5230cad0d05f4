package sampling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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

// quietest is the member whose run says most about the host's speed, for its cost.
func quietest(model *auto.Model, members []int, costs func([]int) []float64) int {
	prices := costs(members)
	for i, noise := range model.Joint(members[:1], members).ColumnNoise {
		prices[i] *= math.Sqrt(noise)
	}
	return members[floats.MinIdx(prices)]
}
