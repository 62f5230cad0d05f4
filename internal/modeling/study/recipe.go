package study

import (
	"cmp"
	"strings"

	"harness/internal/cause"
	"harness/internal/modeling"
	"harness/internal/modeling/auto"
	"harness/internal/modeling/ensemble"
	"harness/internal/modeling/mapping"
	"harness/internal/modeling/regress"
	"harness/internal/modeling/sampling"
	"harness/internal/quantity"
)

// Technique is a kind of model.
type Technique string

// The techniques. Extrapolation is a map one step past the last legacy dataset, and takes no samples.
const (
	Auto          Technique = "auto"
	Mapping       Technique = "mapping"
	Direct        Technique = "direct"
	Multitask     Technique = "multitask"
	Ensemble      Technique = "ensemble"
	Chorus        Technique = "chorus"
	Extrapolation Technique = "extrapolation"
)

// Recipe is every choice, other than the data, that a study's answers depend on.
type Recipe struct {
	// Technique is Auto when empty.
	Technique Technique `json:"technique,omitempty"`
	Seed      uint64    `json:"seed,omitempty"`
	// Method is the regressor of a map or a direct model. MapParams and MapForm shape a map.
	Method    regress.Method `json:"method,omitempty"`
	MapParams []string       `json:"map_params,omitempty"`
	MapForm   mapping.Form   `json:"map_form,omitempty"`
	// Templates is the text of templates and clues. Only an ensemble uses the templates, and clues apply to every technique.
	Templates string `json:"templates,omitempty"`
	// Members and Divisions shape an ensemble.
	Members   []string `json:"members,omitempty"`
	Divisions int      `json:"divisions,omitempty"`
	// Sampler, Packing and TargetError say what samples are chosen for. Each may be empty.
	Sampler     sampling.Sampler      `json:"sampler,omitempty"`
	Packing     *sampling.PackingGoal `json:"packing,omitempty"`
	TargetError quantity.Fraction     `json:"target_error,omitempty"`
}

// Name is the technique, with its method if it has one.
func (r Recipe) Name() string {
	return strings.TrimSpace(string(cmp.Or(r.Technique, Auto)) + " " + string(r.Method))
}

// Advises reports whether the technique can choose samples and estimate its own error.
func (r Recipe) Advises() bool { return cmp.Or(r.Technique, Auto) == Auto || r.Technique == Ensemble }

// HasRegions reports whether the technique divides the space.
func (r Recipe) HasRegions() bool { return r.Technique == Ensemble || r.Technique == Chorus }

// Predict fits the recipe's model to another problem than the study's own, as cross-validation needs.
func (s *Study) Predict(p modeling.Problem) (modeling.Surface, error) {
	r := s.recipe
	switch cmp.Or(r.Technique, Auto) {
	case Auto:
		return auto.Predict(p)
	case Mapping:
		return mapping.Map{Method: r.Method, Form: cmp.Or(r.MapForm, mapping.Composition), Params: r.MapParams}.Predict(p)
	case Extrapolation:
		return mapping.Map{Method: r.Method, Form: cmp.Or(r.MapForm, mapping.Ratio), Params: r.MapParams}.Extrapolate(p)
	case Direct:
		return mapping.Direct{Method: r.Method}.Predict(p)
	case Multitask:
		return mapping.Multitask(p)
	case Ensemble:
		return s.ensemble.Predict(p)
	case Chorus:
		return s.ensemble.Refit(p)
	}
	return modeling.Surface{}, cause.New(cause.UnknownTechnique, "this release has no technique %.60q", r.Technique)
}

// Regions ranks the recipe's templates in each part of the space, whatever its technique.
func (s *Study) Regions() ([]ensemble.Region, error) {
	if s.recipe.Technique == Chorus {
		return s.ensemble.RefitRegions(s.problem(s.viable, s.samples))
	}
	return s.ensemble.Regions(s.problem(s.viable, s.samples))
}
