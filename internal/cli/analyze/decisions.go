package analyze

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/library"
	"harness/internal/modeling"
	"harness/internal/modeling/study"
	"harness/internal/remedy"
)

// Decisions returns the commands that turn a model into a choice.
func Decisions(daemon Daemon) []*cobra.Command {
	return withRemedies(packCommand(daemon), recommendCommand(daemon))
}

// enoughAlone is how many samples make recommendations hold nine times in ten with no legacy data.
const enoughAlone = 10

// candidateSet is what a decision chooses from, for one workload.
type candidateSet struct {
	// single says, by key, which configurations have one run and no stated interval.
	single map[string]bool
	goal
	params    []string
	spellings dataset.Spellings
	options   []modeling.Option
	recipe    study.Recipe
	openLoop  bool
	// unguided says that few samples and no legacy data are behind the predictions.
	unguided bool
	// others has the metrics that only a condition names.
	required conditions
	others   []candidateSet
	// asked, name and where are as the flags gave them, and stored is empty for a file.
	asked, name string
	where       pairs
	stored      library.Stored
}

// loadCandidates reads a workload's data, and models it unless all of it is measured.
func loadCandidates(cmd *cobra.Command, data *dataFlags, models *modelFlags, req request) (candidateSet, error) {
	in, err := data.load(cmd, req)
	if err != nil {
		return candidateSet{}, err
	}
	if in.target.Metric == predictedColumn {
		return candidateSet{}, fmt.Errorf("%s holds predictions, which would pass for measurements; give the samples and the legacy data that they came from", in.target.Name)
	}
	if req.admit != nil {
		all, err := in.wanted("--candidates")
		if err = cmp.Or(err, req.admit(len(all))); err != nil {
			return candidateSet{}, err
		}
	}
	recipe, err := models.one(in)
	if err != nil {
		return candidateSet{}, err
	}
	s, wanted, err := in.study(recipe, "--candidates")
	if err != nil {
		return candidateSet{}, err
	}
	surface, err := s.Values()
	if err != nil {
		return candidateSet{}, err
	}
	output.Warn(cmd, remedy.Texts(surface.Warnings)...)
	in.reportWeights(cmd, surface.LegacyWeights)
	set := candidateSet{
		goal: in.goal(), params: in.params, spellings: in.levels.Spellings(), options: surface.Options,
		recipe: recipe, openLoop: in.data().OpenLoop(), asked: data.all.metric, name: req.target, where: data.all.where, stored: in.stored,
		unguided: (len(in.legacy) == 0 || recipe.Technique == study.Direct) && len(s.Samples()) < enoughAlone,
	}
	set.single = map[string]bool{}
	for _, sample := range s.Samples() {
		set.single[sample.Config.Key()] = sample.StdErr == 0 && sample.Runs < 2
	}
	if req.list != "" {
		listed := dataset.Keys(wanted)
		set.options = slices.DeleteFunc(set.options, func(o modeling.Option) bool { return !listed[o.Config.Key()] })
	}
	return set, nil
}

// respell gives parameters the spelling that they have among names, so that tenants share them.
func (set candidateSet) respell(names []string) {
	for i, own := range set.params {
		if at := dataset.Index(names, own); at >= 0 && names[at] != own {
			for o, option := range set.options {
				config := maps.Clone(option.Config)
				config[names[at]] = config[own]
				delete(config, own)
				set.options[o].Config = config
			}
			set.params[i] = names[at]
			if set.spellings.Has(own) {
				set.spellings[names[at]] = set.spellings[own]
			}
		}
	}
}

func (set candidateSet) space() dataset.Space {
	configs := make([]dataset.Config, len(set.options))
	for i, o := range set.options {
		configs[i] = o.Config
	}
	return dataset.SpaceOf(set.params, configs)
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

// warnOfWeakPromises tells when a service level was judged on a single run, or on a guess from few samples.
func (set candidateSet) warnOfWeakPromises(cmd *cobra.Command, chosen []modeling.Option) {
	set.unguided = set.unguided || slices.ContainsFunc(set.others, func(other candidateSet) bool { return other.unguided })
	if set.unguided && slices.ContainsFunc(chosen, func(o modeling.Option) bool { return o.Basis == modeling.Predicted }) {
		output.Warn(cmd, fmt.Sprintf("with no legacy data and fewer than %d samples, a predicted row may well miss the service level; measure it, or more of the space", enoughAlone))
	}
	if i := slices.IndexFunc(chosen, func(o modeling.Option) bool { return set.single[o.Config.Key()] }); i >= 0 {
		output.Warn(cmd, fmt.Sprintf("the value at %s has no spread of its own, so the service level allows only for the noise that the model finds; give repeated runs or a ci95 column",
			set.spellings.Config(chosen[i].Config)))
	}
}

// optionCells follow an option's levels in a row, under optionColumns.
func optionCells(o modeling.Option) []output.Cell {
	return []output.Cell{output.Measured(o.Value), output.Measured(o.Low), output.Measured(o.High), output.Text(string(o.Basis))}
}

func optionColumns() []string { return []string{predictedColumn, "low", "high", "basis"} }
