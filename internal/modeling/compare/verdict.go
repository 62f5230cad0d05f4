package compare

import (
	"math"

	"harness/internal/record"
)

// falseRate is the chance that an interval misses, or that any of a set of verdicts sees a change where there is none.
const falseRate = 0.05

// A change is an estimate of the logarithm of a ratio.
type change struct {
	mean float64
	// margin is the half-width of an interval that holds together with so many others. It is infinite where there is none.
	margin func(among int) float64
}

func noMargin(int) float64 { return math.Inf(1) }

// contrast has the change's own interval, and a verdict that is one of so many.
func (c change) contrast(options Options, among int) record.Contrast {
	contrast := record.Contrast{Ratio: math.Exp(c.mean), Verdict: record.Unclear}
	if high := math.Exp(c.mean + c.margin(1)); !math.IsInf(high, 0) {
		contrast.Low, contrast.High = new(math.Exp(c.mean-c.margin(1))), &high
	}
	size, margin, threshold := math.Abs(c.mean), c.margin(among), math.Log1p(float64(options.Threshold))
	switch changed := size > margin && size > threshold; {
	case changed && options.Direction.Score(c.mean) > 0:
		contrast.Verdict = record.Better
	case changed:
		contrast.Verdict = record.Worse
	case size+margin <= threshold:
		contrast.Verdict = record.Same
	}
	return contrast
}
