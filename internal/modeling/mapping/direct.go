package mapping

import (
	"harness/internal/cause"
	"harness/internal/modeling"
	"harness/internal/modeling/regress"
)

// Direct is a model of the samples alone, which ignores any legacy data.
type Direct struct{ Method regress.Method }

// Predict fits the model to the samples and predicts the whole space.
func (d Direct) Predict(p modeling.Problem) (modeling.Surface, error) {
	p.Legacy = nil
	return overParams(p, func(e encoder) (regress.Model, error) { return regress.Fit(d.Method, e.points(p.Samples)) })
}

// Multitask models the legacy and the target as correlated Gaussian processes.
func Multitask(p modeling.Problem) (modeling.Surface, error) {
	if len(p.Legacy) != 1 {
		return modeling.Surface{}, cause.New(cause.MultitaskLegacy, "the multi-task model takes one legacy dataset, and has %d", len(p.Legacy))
	}
	return overParams(p, func(e encoder) (regress.Model, error) {
		return regress.FitMultitask(e.points(p.Legacy[0].Samples), e.points(p.Samples))
	})
}

func overParams(p modeling.Problem, fit func(encoder) (regress.Model, error)) (modeling.Surface, error) {
	e, err := newEncoder(p, p.Params)
	if err != nil {
		return modeling.Surface{}, err
	}
	model, err := fit(e)
	if err != nil {
		return modeling.Surface{}, err
	}
	return surface(p, nil, func(row int) regress.Estimate { return model(e.encode(p.Space[row])) })
}
