package analyze

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/study"
)

// Decisions returns the commands that turn a model into a choice.
func Decisions(daemon Daemon) []*cobra.Command {
	return []*cobra.Command{packCommand(daemon), recommendCommand(daemon)}
}

// enoughAlone is how many samples make recommendations hold nine times in ten with no legacy data.
const enoughAlone = 10

// menu is what a decision chooses from, for one workload.
type menu struct {
	goal
	params  []string
	options []modeling.Option
	recipe  study.Recipe
	// noLimitReached is as in library.Stored.
	noLimitReached bool
	// unguided says that few samples and no legacy data are behind the predictions.
	unguided bool
}

// loadMenu reads a workload's data, and models it unless all of it is measured.
func loadMenu(cmd *cobra.Command, data *dataFlags, models *modelFlags, req request) (menu, error) {
	in, err := data.load(cmd, req)
	if err != nil {
		return menu{}, err
	}
	if in.target.Metric == predictedColumn {
		return menu{}, fmt.Errorf("%s holds predictions, which would pass for measurements; give the samples and the legacy data that they came from", in.target.Name)
	}
	recipe, err := models.one(in)
	if err != nil {
		return menu{}, err
	}
	s, wanted, err := in.study(recipe, "--candidates")
	if err != nil {
		return menu{}, err
	}
	surface, err := s.Values()
	if err != nil {
		return menu{}, err
	}
	output.Warn(cmd, surface.Warnings...)
	in.reportWeights(cmd, surface.LegacyWeights)
	m := menu{
		goal: in.goal(), params: in.params, options: surface.Options, recipe: recipe, noLimitReached: in.stored.NoLimitReached,
		unguided: (len(in.legacy) == 0 || recipe.Technique == study.Direct) && len(s.Samples()) < enoughAlone,
	}
	if req.list != "" {
		listed := dataset.Keys(wanted)
		m.options = slices.DeleteFunc(m.options, func(o modeling.Option) bool { return !listed[o.Config.Key()] })
	}
	return m, nil
}

// respell gives parameters the spelling that they have among names, so that tenants share them.
func (m menu) respell(names []string) {
	for i, own := range m.params {
		if at := dataset.Index(names, own); at >= 0 && names[at] != own {
			for o, option := range m.options {
				config := maps.Clone(option.Config)
				config[names[at]] = config[own]
				delete(config, own)
				m.options[o].Config = config
			}
			m.params[i] = names[at]
		}
	}
}

func (m menu) space() dataset.Space {
	configs := make([]dataset.Config, len(m.options))
	for i, o := range m.options {
		configs[i] = o.Config
	}
	return dataset.SpaceOf(m.params, configs)
}

// levelFlags are --at-least and --at-most.
type levelFlags struct{ atLeast, atMost []float64 }

func addLevelFlags(cmd *cobra.Command, atLeast, atMost string) *levelFlags {
	f := &levelFlags{}
	cmd.Flags().Var((*numbers)(&f.atLeast), "at-least", atLeast)
	cmd.Flags().Var((*numbers)(&f.atMost), "at-most", atMost)
	cmd.MarkFlagsMutuallyExclusive("at-least", "at-most")
	return f
}

func (f *levelFlags) all() []modeling.ServiceLevel {
	var levels []modeling.ServiceLevel
	for _, value := range f.atLeast {
		levels = append(levels, modeling.ServiceLevel{Direction: dataset.Higher, Value: value})
	}
	for _, value := range f.atMost {
		levels = append(levels, modeling.ServiceLevel{Direction: dataset.Lower, Value: value})
	}
	return levels
}

// one is nil if there is no level.
func (f *levelFlags) one() (*modeling.ServiceLevel, error) {
	switch levels := f.all(); len(levels) {
	case 0:
		return nil, nil
	case 1:
		return &levels[0], nil
	}
	return nil, errors.New("there are several service levels; give one --at-least or --at-most")
}

// warnOfWeakPromises tells when a service level was judged on a value with no interval, or on a guess from few samples.
func (m menu) warnOfWeakPromises(cmd *cobra.Command, chosen []modeling.Option) {
	if m.unguided && slices.ContainsFunc(chosen, func(o modeling.Option) bool { return o.Basis == modeling.Predicted }) {
		output.Warn(cmd, fmt.Sprintf("with no legacy data and fewer than %d samples, a predicted row may well miss the service level; measure it, or more of the space", enoughAlone))
	}
	if i := slices.IndexFunc(chosen, func(o modeling.Option) bool { return o.Low == o.High }); i >= 0 {
		output.Warn(cmd, fmt.Sprintf("the value at %s has no spread, so the service level allows nothing for noise; give repeated runs or a ci95 column, or ask for a margin",
			chosen[i].Config))
	}
}

// optionCells follow an option's levels in a row, under optionColumns.
func optionCells(o modeling.Option) []output.Cell {
	return []output.Cell{output.Measured(o.Value), output.Measured(o.Low), output.Measured(o.High), output.Text(string(o.Basis))}
}

func optionColumns() []string { return []string{predictedColumn, "low", "high", "basis"} }
