// Package ensemble is Algorithm 1 of the Ensemble paper: it divides a space into
// regions, ranks templates in each by cross-validation, and predicts with the best
// one that has an answer. Of the project it imports only cause, dataset, quantity, record
// and the other modeling packages.
package ensemble

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"harness/internal/cause"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/template"
)

// MinSamples is the fewest that templates can be ranked on.
const MinSamples = 3

// Ensemble is a choice of templates and regions. The zero value has the built-in templates.
type Ensemble struct {
	// Templates join the built-in ones, and replace any of the same name.
	Templates []template.Template
	// Members names the templates to use, or is nil for all.
	Members []string
	// Divisions is into how many parts each parameter's levels are cut, or 0 to go by the number of samples.
	Divisions int
}

// Predict fits the ensemble and predicts the whole space. Only its Gaussian process uses legacy data.
func (e Ensemble) Predict(p modeling.Problem) (modeling.Surface, error) {
	f, err := e.fit(p, gaussianProcess)
	if err != nil {
		return modeling.Surface{}, err
	}
	return f.surface(f.problem.Samples)
}

// Regions says which template won where, and how well each did.
func (e Ensemble) Regions(p modeling.Problem) ([]Region, error) {
	f, err := e.fit(p, gaussianProcess)
	if err != nil {
		return nil, err
	}
	return f.regions(), nil
}

// fit is an ensemble that has been ranked on a problem's samples.
type fit struct {
	// problem has only measured samples, in the order of points.
	problem modeling.Problem
	grid    *grid
	scale   scale
	// locations has an entry for each configuration of the space.
	locations []location
	points    []point
	entries   []entry
	// forecasts has, by entry and then by point, the prediction made without that point, or NaN.
	forecasts [][]float64
	standings
	// trained holds the members as fitted to all the points.
	trained *training
}

// point is a sample in its place.
type point struct {
	location
	value float64
}

// fit adds the extra members to the built-in ones.
func (e Ensemble) fit(p modeling.Problem, extra ...member) (*fit, error) {
	p.Samples = dataset.Dataset{Samples: p.Samples}.Measured().Samples
	f, err := e.prepare(p, extra)
	if err != nil {
		return nil, err
	}
	if len(p.Samples) < MinSamples {
		return nil, cause.New(cause.SmallEnsemble, "an ensemble needs %d samples to rank its templates, and has %d", MinSamples, len(p.Samples))
	}
	f.place()
	if err := f.crossValidate(); err != nil {
		return nil, err
	}
	f.rank()
	f.trained = f.train(f.points)
	return f, nil
}

// prepare checks all that does not depend on the number of samples.
func (e Ensemble) prepare(p modeling.Problem, extra []member) (*fit, error) {
	if len(p.Space) == 0 {
		return nil, errors.New("the space has no configurations; give legacy data or candidates")
	}
	for _, s := range p.Samples {
		if !finite(s.Mean) {
			return nil, fmt.Errorf("the target has %v at %s; remove that sample or measure it again", s.Mean, s.Config)
		}
	}
	// A fixed order keeps the order of a file's columns out of the result.
	space := dataset.SpaceOf(slices.Sorted(slices.Values(p.Params)), slices.Concat(p.Space, dataset.Dataset{Samples: p.Samples}.Configs()))
	f := &fit{problem: p, scale: newScale(p.Samples)}
	var err error
	if f.grid, err = newGrid(space, e.Divisions, len(p.Samples), e.Templates); err != nil {
		return nil, err
	}
	f.entries, err = e.entries(space, f.scale, extra)
	return f, err
}

// surface keeps the measured value of each of the given samples, but for the noise that the Gaussian process takes out of a few runs.
func (f *fit) surface(measured []dataset.Sample) (modeling.Surface, error) {
	own := make(map[string]dataset.Sample, len(measured))
	for _, sample := range measured {
		own[sample.Config.Key()] = sample
	}
	s := modeling.Surface{Predictions: make([]modeling.Prediction, len(f.locations)), Denoised: slices.ContainsFunc(f.entries, entry.isProcess)}
	// A template's margin comes from held-out samples, and does not hold for the doubtful members.
	var byProcess, doubtful []int
	unanswered, sampled := 0, f.grid.coverageOf(f.points)
	for i, at := range f.locations {
		winner, value := f.answer(at)
		margin := f.rankings[at.region].margin
		switch sample, found := own[at.config.Key()]; {
		case found && s.Denoised && !modeling.ShowsItsNoise(sample):
			byProcess = append(byProcess, i)
		case found:
			value = sample.Mean
			if sample.StdErr > 0 {
				margin = (modeling.Interval(sample).High - value) / math.Hypot(value, f.scale.unit)
			}
		case winner.isProcess():
			byProcess = append(byProcess, i)
		case winner.lastResort:
			unanswered, doubtful = unanswered+1, append(doubtful, i)
		case !sampled.covers(at.config):
			doubtful = append(doubtful, i)
		}
		s.Predictions[i] = f.scale.around(value, margin)
	}
	if unanswered > 0 {
		s.Warnings = append(s.Warnings, fmt.Errorf("no chosen template has an answer for %d configurations, which get the samples' average; add one that covers them, such as B-SVM", unanswered))
	}
	if beyond := len(doubtful) - unanswered; beyond > 0 {
		s.Warnings = append(s.Warnings, fmt.Errorf("no template was tested near %d configurations, so their intervals are wide; measure more levels of each parameter", beyond))
	}
	if len(byProcess)+len(doubtful) == 0 {
		return s, nil
	}
	return s, f.predictByProcess(&s, byProcess, doubtful)
}

// answer falls back down a region's ranking to the first entry that has a
// possible value. The Gaussian process always has one, but is not asked here.
func (f *fit) answer(at location) (entry, float64) {
	for _, i := range f.rankings[at.region].order {
		e := f.entries[i]
		if e.isProcess() {
			return e, 0
		}
		if value := f.trained.predict(e, at); f.scale.admits(value) {
			return e, value
		}
	}
	panic("every ranking holds the average of all samples, which is always possible")
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
