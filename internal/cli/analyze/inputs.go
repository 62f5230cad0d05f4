package analyze

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/modeling"
	"harness/internal/modeling/clue"
)

// inputs is a command's data. Every configuration in it has exactly params.
type inputs struct {
	params      []string
	legacy, via []dataset.Dataset
	target      dataset.Dataset
	// space is that of the target's campaign, if it had one.
	space []dataset.Config
	// failed is what that campaign gave up on, and direction its word on the metric.
	failed    []dataset.Config
	direction experiment.Direction
	// list has the rows of --at or --candidates.
	list []dataset.Config
	guidance
}

// reconcile spells levels alike everywhere, and checks that the legacy data is about the target's space.
func (in *inputs) reconcile(cmd *cobra.Command) error {
	// Each pass conforms a list to those before it. The second finds the
	// earlier ones conformed to any categories that a later one brought.
	var known []dataset.Config
	for range 2 {
		in.rewrite(func(configs []dataset.Config) []dataset.Config {
			configs = dataset.SpaceOf(in.params, known).Conform(configs)
			known = append(known, configs...)
			return configs
		})
	}
	if err := in.dropEnvironment(cmd); err != nil {
		return err
	}
	target := dataset.SpaceOf(in.params, slices.Concat(in.space, in.list, in.target.Configs()))
	for _, legacy := range slices.Concat(in.legacy, in.via) {
		if len(legacy.Samples) == 0 {
			return fmt.Errorf("%s has no row with a value of %q; check --metric, or leave it out", legacy.Name, legacy.Metric)
		}
	}
	if len(in.space)+len(in.list)+len(in.target.Samples) == 0 && len(in.legacy) > 0 {
		target = dataset.SpaceOf(in.params, in.legacy[len(in.legacy)-1].Configs())
	}
	for _, legacy := range in.legacy {
		if err := dataset.CheckOverlap(legacy.Name, dataset.SpaceOf(in.params, legacy.Configs()), target); err != nil {
			return err
		}
	}
	return nil
}

// rewrite replaces every list of configurations by one of the same length.
func (in *inputs) rewrite(change func([]dataset.Config) []dataset.Config) {
	inDataset := func(data *dataset.Dataset) {
		data.Params = in.params
		for i, config := range change(data.Configs()) {
			data.Samples[i].Config = config
		}
	}
	in.space, in.failed = change(in.space), change(in.failed)
	for _, datasets := range [][]dataset.Dataset{in.legacy, in.via} {
		for i := range datasets {
			inDataset(&datasets[i])
		}
	}
	inDataset(&in.target)
	in.list = change(in.list)
}

// dropEnvironment removes the columns, such as a machine's name, that differ
// between datasets and within none.
func (in *inputs) dropEnvironment(cmd *cobra.Command) error {
	spaces := []dataset.Space{dataset.SpaceOf(in.params, slices.Concat(in.space, in.list, in.target.Configs()))}
	for _, data := range slices.Concat(in.legacy, in.via) {
		spaces = append(spaces, dataset.SpaceOf(in.params, data.Configs()))
	}
	var kept dataset.Space
	for i, name := range in.params {
		var levels []dataset.Value
		varies := false
		for _, space := range spaces {
			levels, varies = append(levels, space[i].Levels...), varies || len(space[i].Levels) > 1
		}
		if varies || len(slices.Compact(levels)) <= 1 {
			kept = append(kept, dataset.Parameter{Name: name})
		} else {
			output.Warn(cmd, fmt.Sprintf("%q has one level in each dataset, so it is taken to name the environment and not as a parameter; list the others with --params to confirm", name))
		}
	}
	if len(kept) == 0 {
		return errors.New("no parameter varies within any dataset; check --params and --where")
	}
	in.params = kept.Names()
	in.rewrite(kept.Conform)
	return nil
}

// knownSpace is the campaign's space, or else the legacy data's configurations.
func (in *inputs) knownSpace() []dataset.Config {
	if len(in.space) > 0 {
		return in.space
	}
	var lists [][]dataset.Config
	for _, legacy := range in.legacy {
		lists = append(lists, legacy.Configs())
	}
	return dataset.Union(lists...)
}

// wanted is the configurations to predict or choose from. With nothing else
// to go by, they are every combination of the sampled levels. Clues prune
// all but the rows of --at, each of which is owed an answer.
func (in *inputs) wanted(listFlag string) ([]dataset.Config, error) {
	if len(in.list) > 0 && listFlag == "--at" {
		return in.list, nil
	}
	if len(in.list) > 0 {
		return in.unpruned(in.list)
	}
	if known := in.knownSpace(); len(known) > 0 {
		return in.unpruned(known)
	}
	grid := dataset.SpaceOf(in.params, in.target.Configs())
	switch size := grid.Size(); {
	case size == 0:
		return nil, fmt.Errorf("%s has no samples to show what the space is; give --legacy or %s", in.target.Name, listFlag)
	case size > dataset.MaxConfigurations:
		return nil, fmt.Errorf("the levels in %s combine into more than the limit of %d configurations; list those that matter with %s",
			in.target.Name, dataset.MaxConfigurations, listFlag)
	}
	return in.unpruned(grid.Configs())
}

func (in *inputs) unpruned(configs []dataset.Config) ([]dataset.Config, error) {
	plan, err := clue.Apply(in.templates.Clues, configs)
	if err != nil {
		return nil, err
	}
	return plan.Kept, nil
}

// problem is what a model is told, with a space that includes wanted, and no other configuration or sample that a clue prunes.
func (in *inputs) problem(wanted []dataset.Config, seed uint64) (modeling.Problem, error) {
	kept, err := in.unpruned(dataset.Union(in.knownSpace(), wanted, in.target.Configs()))
	if err != nil {
		return modeling.Problem{}, err
	}
	space := dataset.Union(kept, wanted)
	if len(space) > dataset.MaxConfigurations {
		return modeling.Problem{}, fmt.Errorf("together the datasets have %d configurations, above the limit of %d; narrow them with --where",
			len(space), dataset.MaxConfigurations)
	}
	inSpace := dataset.Keys(space)
	samples := slices.DeleteFunc(slices.Clone(in.target.Samples), func(s dataset.Sample) bool { return !inSpace[s.Config.Key()] })
	return modeling.Problem{Params: in.params, Space: space, Legacy: in.legacy, Samples: samples, Seed: seed}, nil
}

// reportWeights says which legacy datasets helped.
func (in *inputs) reportWeights(cmd *cobra.Command, weights []float64) {
	if len(in.target.Samples) == 0 {
		return
	}
	for i, weight := range weights {
		fmt.Fprintf(cmd.ErrOrStderr(), "legacy %s: %.0f%% of the model's weight\n", in.legacy[i].Name, 100*weight)
	}
}
