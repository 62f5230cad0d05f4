package analyze

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/dataset"
	"harness/internal/library"
	"harness/internal/modeling/study"
	"harness/internal/modeling/template"
)

// inputs is a command's data. Every configuration in it has exactly params.
type inputs struct {
	params      []string
	legacy, via []dataset.Dataset
	target      dataset.Dataset
	// space is that of the target's campaign, if it had one.
	space []dataset.Config
	// levels, failed and pending are that campaign's, as in study.Data.
	levels          dataset.Space
	failed, pending []dataset.Config
	// utilisations is that campaign's too.
	utilisations []dataset.Sample
	// list has the rows of --at or --candidates.
	list []dataset.Config
	// stored is what came with the target, before any flag applied. It is empty for a file.
	stored library.Stored
	// recipe is the stored one, as far as it suits the data that the flags chose, with the text of any --templates.
	recipe study.Recipe
	// flagged is the templates and clues of --templates.
	flagged template.Set
	// warnings are about how the data was read.
	warnings []string
}

func (in *inputs) warn(warnings ...string) { in.warnings = append(in.warnings, warnings...) }

// reconcile spells levels alike everywhere, and checks that the legacy data is about the target's space.
func (in *inputs) reconcile() error {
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
	if err := in.dropEnvironment(); err != nil {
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
		data.Saturated = change(data.Saturated)
	}
	in.space, in.failed, in.pending = change(in.space), change(in.failed), change(in.pending)
	for _, datasets := range [][]dataset.Dataset{in.legacy, in.via} {
		for i := range datasets {
			inDataset(&datasets[i])
		}
	}
	inDataset(&in.target)
	inDataset(&dataset.Dataset{Samples: in.utilisations})
	in.list = change(in.list)
}

// dropEnvironment removes the columns, such as a machine's name, that differ
// between datasets and within none.
func (in *inputs) dropEnvironment() error {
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
			in.warn(fmt.Sprintf("%q has one level in each dataset, so it is taken to name the environment and not as a parameter; list the others with --params to confirm", name))
		}
	}
	if len(kept) == 0 && len(in.params) > 0 {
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

// data has the known space and the listed rows.
func (in *inputs) data() study.Data {
	return study.Data{
		Target: in.target, Space: slices.Concat(in.knownSpace(), in.list), Levels: in.levels,
		Failed: in.failed, Pending: in.pending, Utilisations: in.utilisations,
		Unclaimed: in.stored.Unclaimed, Legacy: in.legacy, Via: in.via,
	}
}

// wanted is the configurations to predict or choose from, before any clue prunes
// them. With nothing else to go by, they are every combination of the sampled levels.
func (in *inputs) wanted(listFlag string) ([]dataset.Config, error) {
	if len(in.list) > 0 {
		return in.list, nil
	}
	if known := in.knownSpace(); len(known) > 0 {
		return known, nil
	}
	grid := dataset.SpaceOf(in.params, slices.Concat(in.target.Configs(), in.target.Saturated))
	switch size := grid.Size(); {
	case size == 0:
		return nil, fmt.Errorf("%s has no samples to show what the space is; give --legacy or %s", in.target.Name, listFlag)
	case size > dataset.MaxConfigurations:
		return nil, fmt.Errorf("the levels in %s combine into more than the limit of %d configurations; list those that matter with %s",
			in.target.Name, dataset.MaxConfigurations, listFlag)
	}
	return grid.Configs(), nil
}

// study also returns the wanted configurations. Clues prune all but the rows of --at, each of which is owed an answer.
func (in *inputs) study(recipe study.Recipe, listFlag string) (*study.Study, []dataset.Config, error) {
	wanted, err := in.wanted(listFlag)
	if err != nil {
		return nil, nil, err
	}
	data := in.data()
	if len(data.Space) == 0 {
		data.Space = wanted
	}
	if listFlag == "--at" {
		data.Asked = in.list
	}
	s, err := study.New(data, recipe)
	if err != nil || len(data.Asked) > 0 {
		return s, wanted, err
	}
	wanted, err = s.Unpruned(wanted)
	return s, wanted, err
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
