// Package study turns data and a recipe into a model's answers: a surface, the
// next configuration to measure, and whether the target error is met. Campaigns,
// commands and reports all ask it, so that they agree. It keeps two rules:
//
//   - A measured configuration has its sample's mean, unless that is one or two runs
//     in a space that is not all measured. The default model then takes the noise out.
//   - A configuration that was given up has no value, is never chosen, and is no
//     part of the estimated error. Nor is one that cannot keep up with its arrival rate.
//
// Of the project it imports only cause, dataset, quantity, record and the other modeling packages.
package study

import (
	"slices"

	"harness/internal/cause"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/clue"
	"harness/internal/modeling/ensemble"
	"harness/internal/modeling/template"
	"harness/internal/quantity"
)

// Data is what is known. Every configuration in it has exactly the target's parameters.
type Data struct {
	// Target is in the order measured. Its borrowed samples are ignored, as the clues lend them again.
	Target dataset.Dataset
	// Space is the configurations that matter beside the sampled ones.
	Space []dataset.Config
	// Levels may add levels that Space has lost to pruning, and that templates and clues still name.
	Levels dataset.Space
	// Asked is the configurations that are owed an answer even if a clue prunes them.
	Asked []dataset.Config
	// Failed is the configurations that were given up. A sample of one overrules that.
	Failed []dataset.Config
	// Pending is the configurations that await more runs. Their samples may yet change, so no advice rests on them.
	Pending []dataset.Config
	// Utilisations is as in a record.Run, for each measured configuration of an open loop. One above 1 is saturated, and has no sample.
	Utilisations []dataset.Sample
	// Unclaimed is a target that the samples' campaign has not claimed, or 0. It may still doubt a run or its
	// host, which the samples do not show, so neither that target nor a tighter one is met.
	Unclaimed quantity.Fraction
	// Via has samples of the environments between the legacy and the target, in order.
	Legacy, Via []dataset.Dataset
}

// Bind reads a text of templates and clues, and checks its names against the data.
func (d Data) Bind(text string) (template.Set, error) {
	if text == "" {
		return template.Set{}, nil
	}
	file, err := template.Parse(text)
	if err != nil {
		return template.Set{}, err
	}
	space := dataset.SpaceOf(d.Target.Params, slices.Concat(d.Space, d.Asked, d.Target.Configs()))
	for _, more := range d.Levels {
		if i := slices.Index(d.Target.Params, more.Name); i >= 0 {
			levels := slices.Concat(space[i].Levels, more.Levels)
			slices.SortFunc(levels, dataset.Value.Compare)
			space[i].Levels = slices.Compact(levels)
		}
	}
	metric := d.Target.Metric
	if metric == "" && len(d.Legacy) > 0 {
		metric = d.Legacy[0].Metric // An extrapolation has no target.
	}
	return file.Bind(space, metric)
}

// Study is data under a recipe. It never changes, and the same input gives the same answers.
type Study struct {
	data     Data
	recipe   Recipe
	ensemble ensemble.Ensemble
	clues    []template.Clue
	plan     *clue.Plan
	// space is what the clues leave, failed the part of it that was given up, and viable what is neither that nor saturated.
	space, failed, viable []dataset.Config
	saturation            saturation
	// samples are the measured ones in the space.
	samples []dataset.Sample
}

// New applies the recipe's clues to the data. It fits no model of the metric yet.
func New(data Data, recipe Recipe) (*Study, error) {
	data.Target = data.Target.Measured()
	set, err := data.Bind(recipe.Templates)
	if err != nil {
		return nil, err
	}
	s := &Study{
		data: data, recipe: recipe, clues: set.Clues, samples: data.Target.Samples,
		ensemble: ensemble.Ensemble{Templates: set.Templates, Members: recipe.Members, Divisions: recipe.Divisions},
	}
	all := dataset.Union(data.Space, data.Asked, data.Target.Configs(), data.Target.Saturated)
	if s.plan, err = clue.Apply(set.Clues, all); err != nil {
		return nil, err
	}
	s.space = all
	if s.plan.Pruned > 0 {
		s.space = dataset.Union(s.plan.Kept, data.Asked)
		kept := dataset.Keys(s.space)
		s.samples = slices.DeleteFunc(slices.Clone(s.samples), func(sample dataset.Sample) bool { return !kept[sample.Config.Key()] })
	}
	if len(s.space) > dataset.MaxConfigurations {
		return nil, cause.New(cause.LargeSpace, "together the datasets have %d configurations, above the limit of %d",
			len(s.space), dataset.MaxConfigurations)
	}
	s.failed = dataset.Without(data.Failed, data.Target.Configs())
	s.viable = dataset.Without(s.space, s.failed)
	if len(data.Utilisations) > 0 {
		if s.saturation, err = findSaturation(s.problem(s.viable, data.Utilisations)); err != nil {
			return nil, err
		}
	} else if data.OpenLoop() {
		s.saturation = deduceSaturation(s.viable, data.Target)
	}
	s.viable = dataset.Without(s.viable, s.saturation.sure)
	return s, nil
}

// Recipe is the one that the study was made with.
func (s *Study) Recipe() Recipe { return s.recipe }

// Space is every configuration that the clues leave, the failed ones included.
func (s *Study) Space() []dataset.Config { return s.space }

// Failed is the configurations that were given up and have no sample.
func (s *Study) Failed() []dataset.Config { return s.failed }

// Samples is the measured samples that the clues leave, in the order measured.
func (s *Study) Samples() []dataset.Sample { return s.samples }

// Borrowed is a sample for each configuration that takes its value from an equivalent one.
func (s *Study) Borrowed() []dataset.Sample {
	failed := dataset.Keys(s.failed)
	return slices.DeleteFunc(s.plan.Borrow(s.samples), func(sample dataset.Sample) bool { return failed[sample.Config.Key()] })
}

// Templates is the recipe's own, without the built-in ones.
func (s *Study) Templates() []template.Template { return s.ensemble.Templates }

// Unpruned drops what the clues prune from a list, and refuses to drop it all.
func (s *Study) Unpruned(configs []dataset.Config) ([]dataset.Config, error) {
	plan, err := clue.Apply(s.clues, configs)
	if err != nil {
		return nil, err
	}
	return plan.Kept, nil
}

// Earlier is the study as it was with only the first count samples.
func (s *Study) Earlier(count int) *Study {
	earlier := *s
	earlier.samples = s.samples[:count]
	return &earlier
}

func (s *Study) problem(space []dataset.Config, samples []dataset.Sample) modeling.Problem {
	return modeling.Problem{Params: s.data.Target.Params, Space: space, Legacy: s.data.Legacy, Samples: samples, Seed: s.recipe.Seed}
}
