// Package steady decides, as pure functions, whether a database has reached a state
// that will last, and how long a window must be to measure it. Of the project it imports only quantity.
package steady

import (
	"fmt"
	"math"

	"harness/internal/quantity"
)

// Warm says whether a cache, whose size is given second by second, has stopped filling.
func Warm(cached []quantity.Bytes) bool {
	const growth = 0.05
	n := len(cached)
	return n >= 2 && float64(cached[n-1]-cached[n-2]) <= growth*float64(cached[n-1])
}

// Drift says how a series of counts a second moved, or "" if each third of it
// is within the tolerance of the whole, or within the noise of counting.
func Drift(series []int64, tolerance quantity.Fraction) string {
	parts := min(3, len(series))
	means := make([]float64, parts)
	var total float64
	for part := range means {
		seconds := series[part*len(series)/parts : (part+1)*len(series)/parts]
		for _, count := range seconds {
			means[part] += float64(count) / float64(len(seconds))
			total += float64(count)
		}
	}
	if total == 0 {
		return "nothing committed"
	}
	mean := total / float64(len(series))
	allowed := max(float64(tolerance), countingNoise(total/float64(parts)))
	for _, m := range means {
		if math.Abs(m-mean) > allowed*mean {
			return fmt.Sprintf("commits a second moved through %.1f", means)
		}
	}
	return ""
}

// Sparse says why a count is too small to pin a rate within the tolerance, or "" if it is not.
func Sparse(count int64, tolerance quantity.Fraction) string {
	if countingNoise(float64(count)) > float64(tolerance) {
		return fmt.Sprintf("%d commits are too few to show a steady rate", count)
	}
	return ""
}

// countingNoise is two standard deviations of a Poisson count, as a share of it.
func countingNoise(count float64) float64 { return 2 / math.Sqrt(count) }
