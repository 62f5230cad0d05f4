package schedule

import (
	"math"
	"slices"
	"time"

	"harness/internal/quantity"
	"harness/internal/record"
)

const (
	// wildError is the estimate above which a model knows too little for its trend to mean anything.
	wildError = 1
	// The error falls as machine time to a negative power. Averaging noise alone gives a half, and new
	// samples more. The bounds keep a few flat or steep estimates from promising for ever, or at once.
	slowestFall, assumedFall, fastestFall = 0.4, 1, 2
	// furthestReach is how many times the machine time so far a trend is followed.
	furthestReach = 8
	// guessWeight is how many estimates, or samples, the guess from before the first run counts for.
	guessWeight = 3
)

// timeToTarget is the machine time, in all, at which the estimated error is likely to reach the target.
// It moves from the guess to the history's own trend as the estimates add up.
func timeToTarget(history record.ErrorHistory, target quantity.Fraction, guess time.Duration) time.Duration {
	usable := slices.DeleteFunc(slices.Clone(history), func(p record.ErrorPoint) bool {
		return p.Estimated <= 0 || p.Estimated > wildError || p.Spent <= 0
	})
	if len(usable) == 0 {
		return guess
	}
	last := usable[len(usable)-1]
	if last.Estimated <= target {
		return last.Spent
	}
	spent := float64(last.Spent)
	projected := spent * min(math.Pow(float64(last.Estimated/target), 1/rateOfFall(usable)), furthestReach)
	trust := float64(len(usable)) / float64(len(usable)+guessWeight)
	return time.Duration(math.Pow(projected, trust) * math.Pow(max(float64(guess), spent), 1-trust))
}

// rateOfFall is the median slope between pairs of points on logarithmic axes, which a stray estimate
// does not move. It leaves out the first third of the points, where the error falls faster than it will again.
func rateOfFall(points record.ErrorHistory) float64 {
	points = points[len(points)/3:]
	var rates []float64
	for i, later := range points {
		for _, earlier := range points[:i] {
			if later.Spent > earlier.Spent {
				rates = append(rates, math.Log(float64(earlier.Estimated/later.Estimated))/math.Log(float64(later.Spent)/float64(earlier.Spent)))
			}
		}
	}
	if len(rates) < 3 {
		return assumedFall
	}
	slices.Sort(rates)
	return min(max(rates[len(rates)/2], slowestFall), fastestFall)
}
