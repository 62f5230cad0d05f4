// Package steady decides, as pure functions, whether a database has reached a
// state that will last. Of the project it imports only quantity.
package steady

import (
	"fmt"
	"math"
	"time"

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
			return fmt.Sprintf("New-Orders a second moved through %.1f", means)
		}
	}
	return ""
}

// Sparse says why a count is too small to pin a rate within the tolerance, or "" if it is not.
func Sparse(count int64, tolerance quantity.Fraction) string {
	if countingNoise(float64(count)) > float64(tolerance) {
		return fmt.Sprintf("%d New-Orders are too few to show a steady rate", count)
	}
	return ""
}

// countingNoise is two standard deviations of a Poisson count, as a share of it.
func countingNoise(count float64) float64 { return 2 / math.Sqrt(count) }

// Debt is the writing that a server has put off.
type Debt struct {
	// Age is the redo log in use. At MaxAge, transactions wait for pages to be flushed.
	Age, MaxAge quantity.Bytes
	Dirty       quantity.Bytes
}

// Writes is a span under a limit on write bandwidth, which is 0 for none.
type Writes struct {
	Before, After Debt
	Span          time.Duration
	Used, Limit   quantity.Bandwidth
}

const (
	// copies is how often a page is written: to the doublewrite buffer, then to its place.
	copies = 2
	// material is the share of the limit below which debt cannot move a result by much.
	material = 0.1
	// saturated is the share of the limit at which it binds.
	saturated = 0.85
)

// Unsustainable says why throughput will change when write debt falls due or
// is paid off, or "" if it will not. Throughput can be flat for minutes while
// the redo log fills, and then collapse.
func (w Writes) Unsustainable() string {
	if w.Limit == 0 || w.After.MaxAge == 0 {
		return ""
	}
	limit, used, seconds := float64(w.Limit), float64(w.Used), w.Span.Seconds()
	ageRate := float64(w.After.Age-w.Before.Age) / seconds
	dirtyRate := float64(w.After.Dirty-w.Before.Dirty) / seconds
	if ageRate > 0 {
		// Each time the log goes round, every page that is dirty by then must be flushed.
		untilFull := max(0, float64(w.After.MaxAge-w.After.Age)) / ageRate
		dirty := float64(w.After.Dirty) + max(0, dirtyRate)*min(untilFull, seconds)
		deferred := copies * dirty * ageRate / float64(w.After.MaxAge)
		if deferred > material*limit && used+deferred > limit {
			return fmt.Sprintf("the redo log will fill in about %.0f s, and then needs %v of writes on top of %v, under a limit of %v",
				untilFull, quantity.Bandwidth(deferred), w.Used, w.Limit)
		}
	}
	if used > saturated*limit && -copies*dirtyRate > material*limit {
		return "the write limit is being spent on pages dirtied earlier"
	}
	return ""
}
