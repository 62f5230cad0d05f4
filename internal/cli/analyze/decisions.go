package analyze

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/clue"
)

// Decisions returns the commands that turn a model into a choice.
func Decisions(daemon Daemon) []*cobra.Command {
	daemon = withoutFailed(daemon)
	return []*cobra.Command{packCommand(daemon), recommendCommand(daemon)}
}

// withoutFailed takes out of a campaign's space what it gave up on. A model would
// predict those like any other, though the workload may not even run there.
func withoutFailed(daemon Daemon) Daemon {
	fetch := daemon.Fetch
	if fetch == nil {
		return daemon
	}
	daemon.Fetch = func(ctx context.Context, name, metric string) (Stored, error) {
		stored, err := fetch(ctx, name, metric)
		failed := make(map[string]bool, len(stored.Failed))
		for _, config := range stored.Failed {
			failed[config.Key()] = true
		}
		stored.Space = slices.DeleteFunc(slices.Clone(stored.Space), func(c dataset.Config) bool { return failed[c.Key()] })
		return stored, err
	}
	return daemon
}

// enoughAlone is how many samples make recommendations hold nine times in ten with no legacy data.
const enoughAlone = 10

// menu is what a decision chooses from, for one workload.
type menu struct {
	params  []string
	metric  string
	options []modeling.Option
	// unguided says that few samples and no legacy data are behind the predictions.
	unguided bool
}

// loadMenu reads a workload's data, and models it unless all of it is measured.
func loadMenu(cmd *cobra.Command, data *dataFlags, models *modelFlags, req request) (menu, error) {
	in, err := data.load(cmd, req)
	if err != nil {
		return menu{}, err
	}
	model, err := models.one(in)
	if err != nil {
		return menu{}, err
	}
	wanted, err := in.wanted("--candidates")
	if err != nil {
		return menu{}, err
	}
	problem, err := in.problem(wanted, *models.seed)
	if err != nil {
		return menu{}, err
	}
	var surface modeling.Surface
	if len(dataset.Union(problem.Space, dataset.Dataset{Samples: problem.Samples}.Configs())) > len(problem.Samples) {
		if surface, err = model.predict(problem); err != nil {
			return menu{}, err
		}
		output.Warn(cmd, surface.Warnings...)
		in.reportWeights(cmd, surface.LegacyWeights)
	}
	plan, err := clue.Apply(in.templates.Clues, problem.Space)
	if err != nil {
		return menu{}, err
	}
	problem.Samples = slices.Concat(problem.Samples, plan.Borrow(problem.Samples))
	m := menu{in.params, in.target.Metric, modeling.Options(problem, surface), len(in.legacy) == 0 && len(in.target.Samples) < enoughAlone}
	if req.list != "" {
		listed := make(map[string]bool, len(wanted))
		for _, config := range wanted {
			listed[config.Key()] = true
		}
		m.options = slices.DeleteFunc(m.options, func(o modeling.Option) bool { return !listed[o.Config.Key()] })
	}
	return m, nil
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
		levels = append(levels, modeling.ServiceLevel{Direction: modeling.Maximize, Value: value})
	}
	for _, value := range f.atMost {
		levels = append(levels, modeling.ServiceLevel{Direction: modeling.Minimize, Value: value})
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

// warnOfBareValues tells when a service level was judged on a value with no interval.
func warnOfBareValues(cmd *cobra.Command, chosen []modeling.Option) {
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
