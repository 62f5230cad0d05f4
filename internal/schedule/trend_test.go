package schedule

import (
	"math"
	"testing"
	"time"

	"harness/internal/quantity"
	"harness/internal/record"
)

// falling has an estimate for each minute from the tenth, on a power law that reaches 10% after an hour.
func falling(rate float64, minutes int) (history record.ErrorHistory) {
	for minute := 10; minute <= minutes; minute++ {
		estimate := quantity.Fraction(0.1 * math.Pow(60/float64(minute), rate))
		history = history.With(record.ErrorPoint{Runs: minute, Spent: time.Duration(minute) * time.Minute, Estimated: estimate})
	}
	return history
}

func TestTheTimeToATargetMovesFromTheGuessToTheTrend(t *testing.T) {
	const guess = 20 * time.Minute
	for _, rate := range []float64{0.5, 1} {
		miss := math.Inf(1)
		for _, minutes := range []int{10, 15, 30, 50} {
			got := timeToTarget(falling(rate, minutes), 0.1, guess)
			now := math.Abs(got.Minutes() - 60)
			if now >= miss || minutes >= 30 && now > 6 {
				t.Errorf("at a rate of %v, after %d minutes: %v", rate, minutes, got)
			}
			miss = now
		}
	}
}

func TestTheTimeToATargetWithstandsOddEstimates(t *testing.T) {
	stray := falling(0.5, 40)
	stray[20].Estimated *= 4
	for name, c := range map[string]struct {
		history   record.ErrorHistory
		low, high time.Duration
	}{
		"none":   {nil, 20 * time.Minute, 20 * time.Minute},
		"wild":   {record.ErrorHistory{{Runs: 5, Spent: 5 * time.Minute, Estimated: 40}}, 20 * time.Minute, 20 * time.Minute},
		"stray":  {stray, 55 * time.Minute, 65 * time.Minute},
		"rising": {falling(-0.5, 120), 121 * time.Minute, furthestReach * 120 * time.Minute},
		"met":    {falling(0.5, 61), 61 * time.Minute, 61 * time.Minute},
	} {
		if got := timeToTarget(c.history, 0.1, 20*time.Minute); got < c.low || got > c.high {
			t.Errorf("%s: %v", name, got)
		}
	}
}
