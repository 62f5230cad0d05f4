package analyze

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/auto"
	"harness/internal/modeling/ensemble"
	"harness/internal/modeling/mapping"
	"harness/internal/modeling/regress"
)

// technique is a value of --technique.
type technique string

const (
	autoTechnique      technique = "auto"
	mappingTechnique   technique = "mapping"
	directTechnique    technique = "direct"
	multitaskTechnique technique = "multitask"
	ensembleTechnique  technique = "ensemble"
	chorusTechnique    technique = "chorus"
)

// modelFlags are the flags that choose models. Only evaluate takes several.
type modelFlags struct {
	techniques choices[technique]
	methods    choices[regress.Method]
	mapParams  []string
	mapForm    mapping.Form
	ensemble   *ensembleFlags
	seed       *uint64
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

// implied reports whether the flags or the data call for an ensemble.
func (f *ensembleFlags) implied(in inputs) bool {
	return f.given() || len(in.templates.Templates) > 0 || in.byEnsemble
}

// refuse is for techniques that would ignore what shapes an ensemble. Clues work with any.
func (f *ensembleFlags) refuse(in inputs) error {
	if f.given() || in.templatesGiven && len(in.templates.Clues) == 0 {
		return errors.New("templates, --members and --divisions apply only to an ensemble; use --technique ensemble, or leave them out")
	}
	return nil
}

func (f *ensembleFlags) of(in inputs) ensemble.Ensemble {
	e := ensemble.Ensemble{Templates: in.templates.Templates, Divisions: f.divisions}
	for _, name := range f.members {
		e.Members = append(e.Members, strings.TrimSpace(name))
	}
	return e
}

// model is a technique, with its method if it has one.
type model struct {
	technique technique
	method    regress.Method
	predict   func(modeling.Problem) (modeling.Surface, error)
	// regions is nil unless the model is an ensemble.
	regions func(modeling.Problem) ([]ensemble.Region, error)
}

// addCommonModelFlags leaves out the flags that choose a technique, which a saved model's recipe can still set.
func addCommonModelFlags(cmd *cobra.Command) *modelFlags {
	f := &modelFlags{seed: addSeed(cmd), ensemble: addEnsembleFlags(cmd)}
	f.techniques.allowed = []technique{autoTechnique, mappingTechnique, directTechnique, multitaskTechnique, ensembleTechnique, chorusTechnique}
	f.methods.allowed = []regress.Method{regress.Linear, regress.Polynomial, regress.SVR, regress.GaussianProcess}
	return f
}

func addModelFlags(cmd *cobra.Command, defaultTechnique, defaultMethod string) *modelFlags {
	f := addCommonModelFlags(cmd)
	flags := cmd.Flags()
	flags.Var(&f.techniques, "technique", "`NAME`: "+f.techniques.list()+" (default: "+defaultTechnique+")")
	flags.Var(&f.methods, "method", "the regressor's `NAME`, for mapping and direct: "+f.methods.list()+" (default: "+defaultMethod+")")
	flags.StringSliceVar(&f.mapParams, "map-params", nil, "the parameters `A,B` that a map uses beside the legacy values (default: none)")
	flags.Var(choose(&f.mapForm, mapping.Composition, mapping.Difference, mapping.Ratio), "map-form", "what a map learns, by `NAME`: composition, difference or ratio (default: composition)")
	return f
}

func (f *modelFlags) shapesMap() bool { return f.mapParams != nil || f.mapForm != "" }

// one returns the model of a command that fits one. Without --technique, the
// flags of the toolkit imply the technique that they belong to.
func (f *modelFlags) one(in inputs) (model, error) {
	if len(f.techniques.chosen) > 1 || len(f.methods.chosen) > 1 {
		return model{}, errors.New("give one --technique and one --method; evaluate compares several")
	}
	implied := autoTechnique
	switch {
	case f.shapesMap() || len(f.methods.chosen) > 0 && len(in.legacy) > 0:
		implied = mappingTechnique
	case len(f.methods.chosen) > 0:
		implied = directTechnique
	case f.ensemble.implied(in):
		implied = ensembleTechnique
	}
	techniques, method := f.techniques.or(implied), regress.GaussianProcess
	if techniques[0] == mappingTechnique {
		// A Gaussian process levels off beyond the legacy values that were sampled.
		method = regress.Linear
	}
	models, err := f.build(in, techniques, f.methods.or(method))
	if err != nil {
		return model{}, err
	}
	return models[0], nil
}

// all returns the models to compare: by default, each that the data allows.
// An ensemble takes several times as long as the others, as does a refit of
// much legacy data, so those have to be asked for.
func (f *modelFlags) all(in inputs) ([]model, error) {
	const mostRefitted = 1000
	possible := slices.DeleteFunc(slices.Clone(f.techniques.allowed), func(t technique) bool {
		return t == mappingTechnique && len(in.legacy) == 0 || t == multitaskTechnique && len(in.legacy) != 1 ||
			t == chorusTechnique && (len(in.legacy) != 1 || len(in.legacy[0].Samples) > mostRefitted) ||
			t == ensembleTechnique && !f.ensemble.implied(in)
	})
	return f.build(in, f.techniques.or(possible...), f.methods.or(f.methods.allowed...))
}

func (f *modelFlags) build(in inputs, techniques []technique, methods []regress.Method) ([]model, error) {
	maps := slices.Contains(techniques, mappingTechnique)
	if f.shapesMap() && !maps {
		return nil, errors.New("--map-params and --map-form apply only to --technique mapping, with --legacy; use that, or leave them out")
	}
	if len(f.methods.chosen) > 0 && !maps && !slices.Contains(techniques, directTechnique) {
		return nil, errors.New("--method applies only to --technique mapping or direct; use one of them, or leave it out")
	}
	if !slices.Contains(techniques, ensembleTechnique) && !slices.Contains(techniques, chorusTechnique) {
		if err := f.ensemble.refuse(in); err != nil {
			return nil, err
		}
	}
	var models []model
	for _, t := range techniques {
		switch e := f.ensemble.of(in); t {
		case ensembleTechnique:
			models = append(models, model{technique: t, predict: e.Predict, regions: e.Regions})
		case chorusTechnique:
			models = append(models, model{technique: t, predict: e.Refit, regions: e.RefitRegions})
		case autoTechnique:
			models = append(models, model{technique: t, predict: auto.Predict})
		case multitaskTechnique:
			models = append(models, model{technique: t, predict: mapping.Multitask})
		case mappingTechnique:
			for _, method := range methods {
				models = append(models, model{technique: t, method: method, predict: f.newMap(in, method, mapping.Composition).Predict})
			}
		case directTechnique:
			for _, method := range methods {
				models = append(models, model{technique: t, method: method, predict: mapping.Direct{Method: method}.Predict})
			}
		}
	}
	return models, nil
}

// extrapolation is a map too, but has defaults of its own.
func (f *modelFlags) extrapolation(in inputs) (model, error) {
	methods := f.methods.or(regress.GaussianProcess)
	if !slices.Equal(f.techniques.or(mappingTechnique), []technique{mappingTechnique}) || len(methods) > 1 {
		return model{}, errors.New("--extrapolate works with --technique mapping and one --method; leave the others out")
	}
	return model{technique: mappingTechnique, method: methods[0], predict: f.newMap(in, methods[0], mapping.Ratio).Extrapolate}, f.ensemble.refuse(in)
}

func (f *modelFlags) newMap(in inputs, method regress.Method, defaultForm mapping.Form) mapping.Map {
	m := mapping.Map{Method: method, Form: cmp.Or(f.mapForm, defaultForm)}
	if slices.Equal(f.mapParams, []string{"none"}) {
		return m
	}
	for _, name := range f.mapParams {
		name = strings.TrimSpace(name)
		if i := dataset.Index(in.params, name); i >= 0 {
			name = in.params[i]
		}
		m.Params = append(m.Params, name)
	}
	return m
}
