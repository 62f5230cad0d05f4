package analyze

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"harness/internal/dataset"
	"harness/internal/flagset"
	"harness/internal/modeling/mapping"
	"harness/internal/modeling/regress"
	"harness/internal/modeling/study"
)

// modelFlags are the flags that choose models. Only evaluate takes several.
type modelFlags struct {
	techniques flagset.Choices[study.Technique]
	methods    flagset.Choices[regress.Method]
	mapParams  []string
	mapForm    mapping.Form
	ensemble   *ensembleFlags
	seed       *seedFlag
}

// ensembleFlags are the flags that shape an ensemble.
type ensembleFlags struct {
	members   []string
	divisions int
}

func addEnsembleFlags(cmd *cobra.Command) *ensembleFlags {
	f := &ensembleFlags{}
	cmd.Flags().StringSliceVar(&f.members, "members", nil, "the templates `A,B` that make up an ensemble (default: the built-in ones and those of --templates)")
	cmd.Flags().IntVar(&f.divisions, "divisions", 0, "cut each parameter's levels into `N` parts, for an ensemble's regions (default: 2, or 4 with many samples)")
	return f
}

func (f *ensembleFlags) given() bool { return len(f.members) > 0 || f.divisions != 0 }

// technique is the ensemble if the flags call for one, and otherwise the campaign's or the default.
func (f *ensembleFlags) technique(in inputs) study.Technique {
	if f.given() || len(in.flagged.Templates) > 0 {
		return study.Ensemble
	}
	return cmp.Or(in.recipe.Technique, study.Auto)
}

// refuse is for techniques that would ignore what shapes an ensemble. Clues work with any.
func (f *ensembleFlags) refuse(in inputs) error {
	if f.given() || len(in.flagged.Templates) > 0 && len(in.flagged.Clues) == 0 {
		return errors.New("templates, --members and --divisions apply only to an ensemble; use --technique ensemble, or leave them out")
	}
	return nil
}

func (f *ensembleFlags) shape(r study.Recipe) study.Recipe {
	r.Members, r.Divisions = nil, f.divisions
	for _, name := range f.members {
		r.Members = append(r.Members, strings.TrimSpace(name))
	}
	return r
}

// seedFlag is --seed.
type seedFlag struct {
	cmd   *cobra.Command
	value uint64
}

func addSeed(cmd *cobra.Command) *seedFlag {
	f := &seedFlag{cmd: cmd}
	cmd.Flags().Uint64Var(&f.value, "seed", 0, "the seed `N` of every random draw (default: a campaign's or a saved model's, or else 0)")
	return f
}

func (f *seedFlag) or(stored uint64) uint64 {
	if f.cmd.Flags().Changed("seed") {
		return f.value
	}
	return stored
}

// addCommonModelFlags leaves out the flags that choose a technique, which a saved model's recipe can still set.
func addCommonModelFlags(cmd *cobra.Command) *modelFlags {
	f := &modelFlags{seed: addSeed(cmd), ensemble: addEnsembleFlags(cmd)}
	f.techniques.Allowed = []study.Technique{study.Auto, study.Mapping, study.Direct, study.Multitask, study.Ensemble, study.Chorus}
	f.methods.Allowed = []regress.Method{regress.Linear, regress.Polynomial, regress.SVR, regress.GaussianProcess}
	return f
}

func addModelFlags(cmd *cobra.Command, defaultTechnique, defaultMethod string) *modelFlags {
	f := addCommonModelFlags(cmd)
	flags := cmd.Flags()
	flags.Var(&f.techniques, "technique", "`NAME`: "+flagset.List(f.techniques.Allowed)+" (default: "+defaultTechnique+")")
	flags.Var(&f.methods, "method", "the regressor's `NAME`, for mapping and direct: "+flagset.List(f.methods.Allowed)+" (default: "+defaultMethod+")")
	flags.StringSliceVar(&f.mapParams, "map-params", nil, "the parameters `A,B` that a map uses beside the legacy values (default: none)")
	flags.Var(flagset.OneOf(&f.mapForm, mapping.Composition, mapping.Difference, mapping.Ratio), "map-form", "what a map learns, by `NAME`: composition, difference or ratio (default: composition)")
	return f
}

func (f *modelFlags) shapesMap() bool { return f.mapParams != nil || f.mapForm != "" }

// one returns the recipe of a command that fits one. Without --technique, the
// flags of the toolkit imply the technique that they belong to.
func (f *modelFlags) one(in inputs) (study.Recipe, error) {
	if len(f.techniques.Chosen) > 1 || len(f.methods.Chosen) > 1 {
		return study.Recipe{}, errors.New("give one --technique and one --method; evaluate compares several")
	}
	implied := f.ensemble.technique(in)
	switch {
	case f.shapesMap() || len(f.methods.Chosen) > 0 && len(in.legacy) > 0:
		implied = study.Mapping
	case len(f.methods.Chosen) > 0:
		implied = study.Direct
	}
	techniques, method := f.techniques.Or(implied), regress.GaussianProcess
	if techniques[0] == study.Mapping {
		// A Gaussian process levels off beyond the legacy values that were sampled.
		method = regress.Linear
	}
	recipes, err := f.build(in, techniques, f.methods.Or(method))
	if err != nil {
		return study.Recipe{}, err
	}
	return recipes[0], nil
}

// all returns the recipes to compare: by default, each that the data allows.
// An ensemble takes several times as long as the others, as does a refit of
// much legacy data, so those have to be asked for.
func (f *modelFlags) all(in inputs) ([]study.Recipe, error) {
	const mostRefitted = 1000
	guided, err := in.data().Bind(in.recipe.Templates)
	if err != nil {
		return nil, err
	}
	possible := slices.DeleteFunc(slices.Clone(f.techniques.Allowed), func(t study.Technique) bool {
		return t == study.Mapping && len(in.legacy) == 0 || t == study.Multitask && len(in.legacy) != 1 ||
			t == study.Chorus && (len(in.legacy) != 1 || len(in.legacy[0].Samples) > mostRefitted) ||
			t == study.Ensemble && f.ensemble.technique(in) != study.Ensemble && len(guided.Templates) == 0
	})
	return f.build(in, f.techniques.Or(possible...), f.methods.Or(f.methods.Allowed...))
}

func (f *modelFlags) build(in inputs, techniques []study.Technique, methods []regress.Method) ([]study.Recipe, error) {
	maps := slices.Contains(techniques, study.Mapping)
	if f.shapesMap() && !maps {
		return nil, errors.New("--map-params and --map-form apply only to --technique mapping, with --legacy; use that, or leave them out")
	}
	if len(f.methods.Chosen) > 0 && !maps && !slices.Contains(techniques, study.Direct) {
		return nil, errors.New("--method applies only to --technique mapping or direct; use one of them, or leave it out")
	}
	if !slices.Contains(techniques, study.Ensemble) && !slices.Contains(techniques, study.Chorus) {
		if err := f.ensemble.refuse(in); err != nil {
			return nil, err
		}
	}
	var recipes []study.Recipe
	for _, t := range techniques {
		if t != study.Mapping && t != study.Direct {
			recipes = append(recipes, f.recipe(in, t, ""))
			continue
		}
		for _, method := range methods {
			recipes = append(recipes, f.recipe(in, t, method))
		}
	}
	return recipes, nil
}

// extrapolation is a map too, but has defaults of its own.
func (f *modelFlags) extrapolation(in inputs) (study.Recipe, error) {
	methods := f.methods.Or(regress.GaussianProcess)
	if !slices.Equal(f.techniques.Or(study.Mapping), []study.Technique{study.Mapping}) || len(methods) > 1 {
		return study.Recipe{}, errors.New("--extrapolate works with --technique mapping and one --method; leave the others out")
	}
	return f.recipe(in, study.Extrapolation, methods[0]), f.ensemble.refuse(in)
}

// recipe is the data's own, with what the flags override.
func (f *modelFlags) recipe(in inputs, technique study.Technique, method regress.Method) study.Recipe {
	r := f.ensemble.shape(in.recipe)
	r.Technique, r.Method, r.MapForm, r.Seed = technique, method, f.mapForm, f.seed.or(r.Seed)
	if slices.Equal(f.mapParams, []string{"none"}) {
		return r
	}
	for _, name := range f.mapParams {
		name = strings.TrimSpace(name)
		if i := dataset.Index(in.params, name); i >= 0 {
			name = in.params[i]
		}
		r.MapParams = append(r.MapParams, name)
	}
	return r
}
