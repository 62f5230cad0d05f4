package study

import (
	"fmt"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/auto"
	"harness/internal/modeling/ensemble"
	"harness/internal/modeling/mapping"
)

// Surface is a study's value for each configuration.
type Surface struct {
	// Options has an entry for each configuration of the space that was neither given up nor saturated.
	Options []modeling.Option
	// Recipe is the one that was followed, which is not the study's where the default model stood in.
	Recipe Recipe
	// LegacyWeights is as in modeling.Surface.
	LegacyWeights []float64
	// Warnings is as in modeling.Surface.
	Warnings []error
}

// Surface fits the model, and lets the samples that need none overrule it.
func (s *Study) Surface() (Surface, error) {
	fitter, warnings := *s, []error(nil)
	if s.recipe.Technique == Ensemble && len(s.samples) < ensemble.MinSamples {
		// The sampler makes the same exception, so a young campaign has the surface that steers it.
		fitter.recipe.Technique = Auto
		warnings = append(warnings, fmt.Errorf("an ensemble needs %d samples, so the default model stands in: measure more configurations", ensemble.MinSamples))
	}
	fitted, err := mapping.Chain(s.problem(s.viable, s.samples), s.data.Via, fitter.Predict)
	if err != nil {
		return Surface{}, err
	}
	if s.needsNoModel() {
		fitted.Predictions = nil
	}
	surface := s.overrule(fitted)
	surface.Recipe, surface.Warnings = fitter.recipe, append(warnings, surface.Warnings...)
	return surface, nil
}

// Values has the options of Surface, but fits no model where the samples say it all.
func (s *Study) Values() (Surface, error) {
	if s.needsNoModel() {
		return s.overrule(modeling.Surface{}), nil
	}
	if len(s.samples) < len(s.viable) {
		return s.Surface()
	}
	// Only intervals are missing, and the default model has them for data of any size.
	fitted, err := auto.Predict(s.problem(s.viable, s.samples))
	if err != nil {
		return Surface{}, err
	}
	return s.overrule(fitted), nil
}

// needsNoModel reports whether every configuration that was not given up has a sample with an interval of its own.
func (s *Study) needsNoModel() bool {
	return len(s.samples) == len(s.viable) && !slices.ContainsFunc(s.samples, func(sample dataset.Sample) bool { return sample.StdErr == 0 })
}

func (s *Study) overrule(fitted modeling.Surface) Surface {
	borrowed := s.Borrowed()
	surface := Surface{
		Options: modeling.Options(s.problem(s.viable, slices.Concat(s.samples, borrowed)), fitted),
		Recipe:  s.recipe, LegacyWeights: fitted.LegacyWeights, Warnings: fitted.Warnings,
	}
	for i, option := range surface.Options {
		surface.Options[i].MaySaturate = s.saturation.possible[option.Config.Key()]
	}
	unsteady, runs := map[string]int{}, 0
	for _, sample := range s.samples {
		if sample.Unsteady > 0 {
			unsteady[sample.Config.Key()], runs = sample.Unsteady, runs+sample.Unsteady
		}
	}
	if runs == 0 {
		return surface
	}
	surface.Warnings = append(surface.Warnings, fmt.Errorf(
		"%d of %d samples rest on unsteady runs, and so does any prediction from them; measure again with duration: auto, or a longer one",
		len(unsteady), len(s.samples)))
	for _, sample := range borrowed {
		unsteady[sample.Config.Key()] = sample.Unsteady
	}
	for i, option := range surface.Options {
		surface.Options[i].Unsteady = unsteady[option.Config.Key()]
		if option.Basis == modeling.Predicted {
			surface.Options[i].Unsteady = runs
		}
	}
	return surface
}
