package results

import (
	"math"

	"harness/internal/dataset"
)

// betweenBoots is the deviation, as a share of the mean, that all runs of one boot are taken to have in common.
// scripts/bench/warm measures it.
const betweenBoots = 0.05

// stdErrAcrossBoots adds to a sample's standard error the part that runs of one boot share, which their scatter
// cannot show. It takes each run's boot, or "" for none. With a random effect of variance b² for each boot, the
// mean's variance is s²/n + b² × the share of the pairs of runs that are of one boot.
func stdErrAcrossBoots(sample dataset.Sample, boots []string) float64 {
	earlier, sharing := map[string]int{}, 0
	for _, boot := range boots {
		if boot != "" {
			sharing += earlier[boot]
			earlier[boot]++
		}
	}
	if sharing == 0 {
		return sample.StdErr
	}
	pairs := len(boots) * (len(boots) - 1) / 2
	return math.Hypot(sample.StdErr, betweenBoots*sample.Mean*math.Sqrt(float64(sharing)/float64(pairs)))
}
