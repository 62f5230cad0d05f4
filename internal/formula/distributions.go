package formula

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"

	"harness/internal/engine"
)

// A distribution draws one of so many whole numbers from 0.
type distribution func(random *rand.Rand, count uint64, parameter float64) (uint64, error)

// drawing takes the lowest value, the highest, and then any parameter.
func drawing(arguments int, draw distribution) Function {
	return Function{arguments, arguments, func(random *rand.Rand, a []engine.Value) (engine.Value, error) {
		low, lowErr := toInt(a[0])
		high, highErr := toInt(a[1])
		count := uint64(high-low) + 1
		switch err := cmp.Or(lowErr, highErr); {
		case err != nil:
			return null, err
		case high < low:
			return null, errors.New("the range is empty")
		case count == 0 || count > math.MaxInt64:
			return null, errors.New("the range is too large")
		}
		offset, err := draw(random, count, toFloat(a[len(a)-1]))
		return engine.Int(low + int64(min(offset, count-1))), err
	}}
}

func uniform(random *rand.Rand, count uint64, _ float64) (uint64, error) {
	return random.Uint64N(count), nil
}

// exponential has a density that falls by a factor of exp(parameter) over the range.
func exponential(random *rand.Rand, count uint64, parameter float64) (uint64, error) {
	if !(parameter > 0) {
		return 0, errors.New("the parameter must be above 0")
	}
	return uint64(float64(count) * -math.Log1p(random.Float64()*math.Expm1(-parameter)) / parameter), nil
}

// gaussian has so many deviations on each side of the range's middle.
func gaussian(random *rand.Rand, count uint64, deviations float64) (uint64, error) {
	if !(deviations >= 2) {
		return 0, errors.New("the parameter must be at least 2")
	}
	for {
		if z := random.NormFloat64(); math.Abs(z) < deviations {
			return uint64(float64(count) * (0.5 + z/deviations/2)), nil
		}
	}
}

// zipfian draws the kth value in proportion to k to the power of minus the exponent.
func zipfian(random *rand.Rand, count uint64, exponent float64) (uint64, error) {
	if !(exponent >= 1.001 && exponent <= 1000) {
		return 0, errors.New("the parameter must be from 1.001 to 1000")
	}
	return rand.NewZipf(random, exponent, 1, count-1).Uint64(), nil
}
