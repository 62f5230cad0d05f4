// Package mapping holds the techniques of Iorio's thesis: maps from legacy
// values to target values, direct models, the multi-task Gaussian process,
// chained maps and extrapolation. It imports cause, dataset, modeling and regress.
package mapping

import (
	"math"
	"slices"

	"harness/internal/cause"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/regress"
)

// Form says what a map's regressor learns. The legacy value that a difference
// or a ratio is taken against is the last legacy dataset's.
type Form string

// The forms.
const (
	Composition Form = "composition"
	Difference  Form = "difference"
	Ratio       Form = "ratio"
)

// Map is a map of class (ℓ, k): its features are the ℓ Params, and the values
// of all k legacy datasets (thesis, section 3.3.1).
type Map struct {
	Method regress.Method
	Form   Form
	Params []string
}

// Predict fits the map to the samples and predicts the whole space.
func (m Map) Predict(p modeling.Problem) (modeling.Surface, error) {
	if len(p.Legacy) == 0 {
		return modeling.Surface{}, cause.New(cause.MapWithoutLegacy, "a map needs legacy data")
	}
	configs, rows := locate(p.Space, p.Samples)
	values, warnings, err := legacyValues(p, p.Legacy, configs)
	if err != nil {
		return modeling.Surface{}, err
	}
	fitted, err := m.fit(p, configs, values, rows, p.Samples)
	if err != nil {
		return modeling.Surface{}, err
	}
	return surface(p, warnings, func(i int) regress.Estimate { return fitted(values, i) })
}

// locate returns the space followed by any sampled configuration outside it,
// and each sample's position there.
func locate(space []dataset.Config, samples []dataset.Sample) (configs []dataset.Config, rows []int) {
	configs = slices.Clip(space)
	position := make(map[string]int, len(space))
	for i, config := range space {
		position[config.Key()] = i
	}
	for _, sample := range samples {
		row, found := position[sample.Config.Key()]
		if !found {
			row, configs = len(configs), append(configs, sample.Config)
		}
		rows = append(rows, row)
	}
	return configs, rows
}

// fittedMap predicts the configuration in a row from the legacy values there.
type fittedMap func(values [][]float64, row int) regress.Estimate

func (m Map) fit(p modeling.Problem, configs []dataset.Config, values [][]float64, rows []int, samples []dataset.Sample) (fittedMap, error) {
	for _, name := range m.Params {
		if !slices.Contains(p.Params, name) {
			return nil, cause.New(cause.UnknownMapParameter, "%q is not a parameter", name).About(dataset.List(p.Params))
		}
	}
	e, err := newEncoder(p, m.Params)
	if err != nil {
		return nil, err
	}
	base := values[len(values)-1]
	if zero := slices.Index(base, 0); zero >= 0 && m.Form == Ratio {
		return nil, cause.New(cause.ZeroInRatio, "the legacy value at %v is 0, so it has no ratio", configs[zero])
	}
	spans := make([]span, len(values))
	for k, column := range values {
		spans[k] = spanOf(column)
	}
	features := func(values [][]float64, row int) []float64 {
		x := e.encode(configs[row])
		for k, column := range values {
			x = append(x, spans[k].scale(column[row]))
		}
		return x
	}
	points := make([]regress.Point, len(samples))
	for i, sample := range samples {
		offset, factor := m.Form.terms(base[rows[i]])
		points[i] = regress.Point{X: features(values, rows[i]), Y: (sample.Mean - offset) / factor}
	}
	model, err := regress.Fit(m.Method, points)
	return func(values [][]float64, row int) regress.Estimate {
		offset, factor := m.Form.terms(values[len(values)-1][row])
		learned := model(features(values, row))
		return regress.Estimate{Value: offset + factor*learned.Value, Margin: math.Abs(factor) * learned.Margin}
	}, err
}

// terms gives the target as offset + factor × what the regressor learns.
func (f Form) terms(legacy float64) (offset, factor float64) {
	switch f {
	case Difference:
		return legacy, 1
	case Ratio:
		return 0, legacy
	default:
		return 0, 1
	}
}

func surface(p modeling.Problem, warnings []error, estimate func(row int) regress.Estimate) (modeling.Surface, error) {
	s := modeling.Surface{Predictions: make([]modeling.Prediction, len(p.Space)), Warnings: warnings}
	negative := 0
	for i, config := range p.Space {
		e := estimate(i)
		if sum := e.Value + e.Margin; math.IsNaN(sum) || math.IsInf(sum, 0) {
			return modeling.Surface{}, cause.New(cause.InfiniteValue, "the model has no finite value at %v", config)
		}
		if e.Value < 0 {
			negative++
		}
		s.Predictions[i] = modeling.Prediction{Value: e.Value, Low: e.Value - e.Margin, High: e.Value + e.Margin}
	}
	if negative > 0 && !slices.ContainsFunc(p.Samples, func(s dataset.Sample) bool { return s.Mean < 0 }) {
		s.Warnings = append(s.Warnings, cause.New(cause.NegativeValues, "%d predictions are below 0, though no sample is", negative))
	}
	return s, nil
}
