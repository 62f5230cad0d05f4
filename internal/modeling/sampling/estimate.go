package sampling

import (
	"fmt"
	"math"
	"slices"

	"harness/internal/modeling/auto"
	"harness/internal/quantity"
)

const (
	// MinSamples is the fewest that support a claim about unsampled members.
	MinSamples = 4
	// maxAveraged random members stand for the space in an average.
	maxAveraged = 256
	// doubt is the chance that the true error is above an estimate's range, and the chance that it is below.
	doubt = 0.1
	// About one part in n of the space is unlike any of n samples, and is allowed to be off by unseenError.
	unseenError = 0.2
)

// Estimate is a mean absolute percentage error, with its own uncertainty.
type Estimate struct {
	// Low and High are each passed by the true error about one time in ten.
	Low, Likely, High quantity.Fraction
	// Provisional says that the samples are too few for a claim, so that the figures rest mostly on assumptions.
	Provisional bool
	// noise is the part of Likely that only repeats can remove.
	noise quantity.Fraction
}

// Meets is the one test of a target. There is none for a target of 0, and a nil estimate meets none.
func (e *Estimate) Meets(target quantity.Fraction) bool {
	return e != nil && !e.Provisional && target > 0 && e.High <= target
}

// estimateFor takes more care over an estimate that would only just meet the target.
func estimateFor(target quantity.Fraction, model *auto.Model, sampled, unsampled []int) (*Estimate, error) {
	// Below this share of the target, an estimate is within it by four times a search's usual error.
	const surely = 0.8
	if e := estimate(model, sampled, unsampled); !e.Meets(target) || e.Meets(surely*target) {
		return e, nil
	}
	reviewed, err := model.Reviewed()
	if err != nil {
		return nil, err
	}
	return estimate(reviewed, sampled, unsampled), nil
}

// estimate is nil where the samples cannot speak for the space.
func estimate(model *auto.Model, sampled, unsampled []int) *Estimate {
	if model.Nonzero() == 0 || model.HasGap() {
		return nil
	}
	if len(unsampled) == 0 {
		e := estimateOver(model, sampled)
		e.Provisional = len(sampled) < MinSamples && !model.NoiseIsMeasured()
		return e
	}
	e := estimateOver(model, unsampled)
	// Noisy samples raise the figure, but good ones may not hide a poorly known rest.
	if len(sampled) > len(unsampled) {
		share := func(members []int) []int {
			return first(members, 1+maxAveraged*len(members)/(len(sampled)+len(unsampled)))
		}
		if whole := estimateOver(model, slices.Concat(share(unsampled), share(sampled))); whole.High > e.High {
			e = whole
		}
	}
	e.High = quantity.Fraction(math.Hypot(float64(e.High), unseenError/float64(model.Nonzero())))
	e.Provisional = model.Nonzero() < MinSamples
	return e
}

func estimateOver(model *auto.Model, members []int) *Estimate {
	a := model.Accuracy(first(members, maxAveraged))
	return &Estimate{
		Low: quantity.Fraction(a.Quantile(doubt)), Likely: quantity.Fraction(a.Quantile(0.5)),
		High: quantity.Fraction(a.Quantile(1 - doubt)), noise: quantity.Fraction(a.Noise),
	}
}

// belowNoise warns when single runs scatter so much that no number of them could show the target to be met.
func (e *Estimate) belowNoise(target quantity.Fraction) []error {
	// At three quarters of the target, the doubt about the scatter itself takes up the rest.
	const room = 0.75
	if e == nil || e.Provisional || target == 0 || e.Meets(target) || e.noise < room*target {
		return nil
	}
	return []error{fmt.Errorf(
		"the target of %v is too near the noise, or below it, so it cannot be checked: samples lie about %.1f%% from the surface, and only repeats can show that to be noise; repeat some configurations, or raise the target",
		target, e.noise.Percent())}
}
