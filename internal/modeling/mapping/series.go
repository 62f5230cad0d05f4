package mapping

import (
	"fmt"
	"math"
	"slices"

	"harness/internal/cause"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/regress"
)

// Chain reaches the target through environments of which only a few samples
// are known: each one's predicted surface is the next one's legacy data
// (thesis, section 4.4.5). An earlier step's error shows in the next step's
// residuals, and so in its intervals.
func Chain(p modeling.Problem, via []dataset.Dataset, predict func(modeling.Problem) (modeling.Surface, error)) (modeling.Surface, error) {
	var warnings []error
	for _, step := range via {
		toStep := p
		toStep.Space, toStep.Samples = dataset.Union(p.Space, step.Configs()), step.Samples
		s, err := predict(toStep)
		if err != nil {
			return modeling.Surface{}, fmt.Errorf("mapping onto %s: %w", step.Name, err)
		}
		for _, warning := range s.Warnings {
			warnings = append(warnings, fmt.Errorf("%s: %w", step.Name, warning))
		}
		step.Samples = make([]dataset.Sample, len(toStep.Space))
		for i, config := range toStep.Space {
			step.Samples[i] = dataset.Sample{Config: config, Mean: s.Predictions[i].Value}
		}
		p.Legacy = []dataset.Dataset{step}
	}
	s, err := predict(p)
	if len(via) > 0 {
		// The weight would be the last step's, and not of a legacy dataset that was given.
		s.LegacyWeights = nil
	}
	s.Warnings = append(warnings, s.Warnings...)
	return s, err
}

// Extrapolate predicts the next member of a series of legacy datasets, oldest
// first, with no sample of it (thesis, section 8.2). It learns the map onto the
// last dataset from those before it, and applies that one step further along.
// The last dataset may be a few samples.
func (m Map) Extrapolate(p modeling.Problem) (modeling.Surface, error) {
	if len(p.Legacy) < 2 {
		return modeling.Surface{}, cause.New(cause.ShortSeries, "extrapolation needs at least 2 legacy datasets, and has %d", len(p.Legacy))
	}
	earlier, latest := p.Legacy[:len(p.Legacy)-1], p.Legacy[len(p.Legacy)-1]
	configs, rows := locate(p.Space, latest.Samples)
	values, warnings, err := legacyValues(p, earlier, configs)
	if err != nil {
		return modeling.Surface{}, err
	}
	fitted, err := m.fit(p, configs, values, rows, latest.Samples)
	if err != nil {
		return modeling.Surface{}, fmt.Errorf("mapping onto %s: %w", latest.Name, err)
	}
	last, doubt := make([]float64, len(configs)), make([]float64, len(configs))
	for row := range configs {
		e := fitted(values, row)
		last[row], doubt[row] = e.Value, e.Margin
	}
	for i, row := range rows {
		last[row], doubt[row] = latest.Samples[i].Mean, 0
	}
	shifted := append(slices.Clone(values[1:]), last)
	warnings = append(warnings, cause.New(cause.UncheckedExtrapolation, "no sample checks this extrapolation, which takes the next step to be like the last"))
	p.Samples = latest.Samples
	return surface(p, warnings, func(row int) regress.Estimate {
		e := fitted(shifted, row)
		// The trend may as well stop as go on, so the step itself is in doubt.
		e.Margin = math.Hypot(math.Hypot(e.Margin, doubt[row]), e.Value-last[row])
		return e
	})
}
