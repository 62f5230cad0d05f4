package record

import (
	"slices"
	"time"

	"harness/internal/quantity"
)

// MaxErrorPoints bounds an ErrorHistory, which is stored with each run and sent with each status.
const MaxErrorPoints = 48

// ErrorPoint is what the model said of its error after so many runs and so much machine time.
type ErrorPoint struct {
	Runs      int               `json:"runs"`
	Spent     time.Duration     `json:"spent_ns"`
	Estimated quantity.Fraction `json:"estimated_error"`
	Likely    quantity.Fraction `json:"likely_error"`
}

// ErrorHistory is a campaign's estimates, oldest first.
type ErrorHistory []ErrorPoint

// With returns a copy that ends in the point, in place of any from the same runs. A full history
// keeps its first point, and drops the one that leaves the smallest gap in machine time.
func (h ErrorHistory) With(point ErrorPoint) ErrorHistory {
	h = slices.DeleteFunc(slices.Clone(h), func(p ErrorPoint) bool { return p.Runs >= point.Runs })
	h = append(h, point)
	if len(h) <= MaxErrorPoints {
		return h
	}
	gap := func(i int) time.Duration { return h[i+1].Spent - h[i-1].Spent }
	drop := 1
	for i := 2; i < len(h)-1; i++ {
		if gap(i) < gap(drop) {
			drop = i
		}
	}
	return slices.Delete(h, drop, drop+1)
}
