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
)

// modelFlags are the flags that choose models. Only evaluate takes several.
type modelFlags struct {
	techniques choices[technique]
	methods    choices[regress.Method]
	mapParams  []string
	mapForm    mapping.Form
	seed       *uint64
}

// model is a technique, with its method if it has one.
type model struct {
	technique technique
	method    regress.Method
	predict   func(modeling.Problem) (modeling.Surface, error)
}

func addModelFlags(cmd *cobra.Command, defaultTechnique, defaultMethod string) *modelFlags {
	f := &modelFlags{seed: addSeed(cmd)}
	f.techniques.allowed = []technique{autoTechnique, mappingTechnique, directTechnique, multitaskTechnique}
	f.methods.allowed = []regress.Method{regress.Linear, regress.Polynomial, regress.SVR, regress.GaussianProcess}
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
func (f *modelFlags) all(in inputs) ([]model, error) {
	possible := slices.DeleteFunc(slices.Clone(f.techniques.allowed), func(t technique) bool {
		return t == mappingTechnique && len(in.legacy) == 0 || t == multitaskTechnique && len(in.legacy) != 1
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
	var models []model
	for _, t := range techniques {
		switch t {
		case autoTechnique:
			models = append(models, model{technique: t, predict: auto.Predict})
		case multitaskTechnique:
			models = append(models, model{technique: t, predict: mapping.Multitask})
		case mappingTechnique:
			for _, method := range methods {
				models = append(models, model{t, method, f.newMap(in, method, mapping.Composition).Predict})
			}
		case directTechnique:
			for _, method := range methods {
				models = append(models, model{t, method, mapping.Direct{Method: method}.Predict})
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
	return model{mappingTechnique, methods[0], f.newMap(in, methods[0], mapping.Ratio).Extrapolate}, nil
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
