package mapping

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"harness/internal/cause"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/regress"
)

// maxFeatures bounds the columns that categories expand into.
const maxFeatures = 1000

// encoder turns configurations into features: a number is scaled to run from
// 0 to 1, and each category gets a feature of its own.
type encoder dataset.Space

func newEncoder(p modeling.Problem, params []string) (encoder, error) {
	configs := slices.Concat(p.Space, dataset.Dataset{Samples: p.Samples}.Configs())
	for _, legacy := range p.Legacy {
		configs = append(configs, legacy.Configs()...)
	}
	// A fixed order keeps the order of a file's columns out of the rounding.
	space := dataset.SpaceOf(slices.Sorted(slices.Values(params)), configs)
	features := 0
	for _, param := range space {
		if param.Categorical() {
			features += len(param.Levels)
			if features > maxFeatures {
				return nil, cause.New(cause.ManyCategories, "%q brings the categories above this technique's limit of %d", param.Name, maxFeatures)
			}
		}
	}
	return encoder(space), nil
}

func (e encoder) encode(config dataset.Config) []float64 {
	var x []float64
	for _, param := range e {
		level, last := config[param.Name], param.Levels[len(param.Levels)-1]
		// Categories sort last.
		if last.Kind() != dataset.Categorical {
			x = append(x, span{param.Levels[0].Float(), last.Float()}.scale(level.Float()))
			continue
		}
		x = append(x, make([]float64, len(param.Levels))...)
		x[len(x)-len(param.Levels)+slices.Index(param.Levels, level)] = 1
	}
	return x
}

func (e encoder) points(samples []dataset.Sample) []regress.Point {
	points := make([]regress.Point, len(samples))
	for i, sample := range samples {
		points[i] = regress.Point{X: e.encode(sample.Config), Y: sample.Mean}
	}
	return points
}

type span struct{ low, high float64 }

func spanOf(values []float64) span { return span{floats.Min(values), floats.Max(values)} }

func (s span) scale(value float64) float64 { return (value - s.low) / cmp.Or(s.high-s.low, 1) }

// legacyValues returns each legacy dataset's value at each configuration: looked
// up where it was measured, and elsewhere from a Gaussian process.
func legacyValues(p modeling.Problem, datasets []dataset.Dataset, configs []dataset.Config) (values [][]float64, warnings []error, err error) {
	const interpolationPoints = 400
	e, err := newEncoder(p, p.Params)
	if err != nil {
		return nil, nil, err
	}
	for _, legacy := range datasets {
		points := e.points(legacy.Samples)
		lookup, column := regress.NewLookup(points), make([]float64, len(configs))
		var interpolate regress.Model
		missing := 0
		for i, config := range configs {
			x := e.encode(config)
			var found bool
			column[i], found = lookup.At(x)
			if found {
				continue
			}
			missing++
			if interpolate == nil {
				if interpolate, err = regress.Fit(regress.GaussianProcess, regress.Thin(points, interpolationPoints)); err != nil {
					return nil, nil, fmt.Errorf("interpolating legacy dataset %s: %w", legacy.Name, err)
				}
			}
			column[i] = interpolate(x).Value
		}
		if missing > 0 {
			warnings = append(warnings, cause.New(cause.InterpolatedLegacy, "legacy dataset %s lacks %d of the configurations, and the intervals leave out the error of interpolating them",
				legacy.Name, missing))
		}
		values = append(values, column)
	}
	return values, warnings, nil
}
