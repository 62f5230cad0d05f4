package analyze

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling/compare"
	"harness/internal/quantity"
	"harness/internal/record"
)

// ErrWorse is for --fail-if-worse, and has an exit status of its own.
var ErrWorse = errors.New("the verdict is worse")

func compareCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare A B | compare DATA [--by PARAM]",
		Short: "Say whether B is better than A, by how much, and where",
		Long: `Give the ratio of B to A with its 95% interval, overall and in each configuration.
With --by, A is a parameter's first level, and B each of the others. A campaign
with strategy: compare needs no --by.

The verdict is better or worse if the change is sure and likely to be above the
threshold, same if it is sure to be within it, and otherwise unclear.

A, B and DATA are files or stored datasets' names.`,
		Example: `  harnessctl compare old-host new-host
  harnessctl compare results.csv --by version --fail-if-worse --format markdown`,
		Args: cobra.RangeArgs(1, 2),
	}
	data, c := addDataFlags(cmd, daemon), addCompareFlags(cmd)
	direction := addDirectionFlags(cmd, "less of the metric is better (default: by its campaign or its name)", "more of the metric is better")
	failIfWorse := cmd.Flags().Bool("fail-if-worse", false, "exit with status 3 if the verdict is worse")
	format := output.Flag(cmd, output.Markdown)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		data.several = true
		in, err := data.load(cmd, request{target: args[len(args)-1], showsOnly: true})
		if err != nil {
			return err
		}
		if len(args) == 2 {
			c.against = args[0]
		}
		result, err := c.compare(cmd, data, in, direction.flagged())
		if err != nil {
			return err
		}
		if result == nil {
			return errors.New("give two datasets, or one with --by and the parameter whose levels to compare")
		}
		if err := data.checkUsed(data.opened...); err != nil {
			return err
		}
		if err := writeComparison(cmd, *format, *result, in.levels.Spellings()); err != nil {
			return err
		}
		if *failIfWorse && slices.ContainsFunc(result.All(), func(c compare.Comparison) bool { return c.Verdict == record.Worse }) {
			return ErrWorse
		}
		return nil
	}
	return cmd
}

// compareFlags say what some data is compared with.
type compareFlags struct{ against, by, threshold string }

func addCompareFlags(cmd *cobra.Command) *compareFlags {
	f := &compareFlags{}
	cmd.Flags().StringVar(&f.by, "by", "", "compare the levels of `PARAM` with its first")
	cmd.Flags().StringVar(&f.threshold, "threshold", "", "the least `CHANGE` that matters (default: a campaign's, or else 5%)")
	return f
}

// compare is nil where neither the flags nor the data's campaign ask for a comparison.
func (f *compareFlags) compare(cmd *cobra.Command, data *dataFlags, in inputs, flagged dataset.Direction) (*compare.Result, error) {
	side := data.side(in)
	by := cmp.Or(f.by, side.Origin.By)
	switch {
	case f.against != "" && f.by != "":
		return nil, errors.New("--by compares within one dataset; give either it or a second dataset")
	case f.against == "" && by == "":
		return nil, nil
	}
	var baseline inputs
	var err error
	if f.against != "" {
		// The legacy data is that of the other side, and a flag may be for either.
		alone := *data
		alone.legacyNames, alone.several = nil, true
		if baseline, err = alone.load(cmd, request{target: f.against, showsOnly: true}); err != nil {
			return nil, err
		}
		data.opened = alone.opened
	}
	options, err := f.options(in, cmp.Or(flagged, in.goal().direction, baseline.stored.Direction))
	if err != nil {
		return nil, err
	}
	var result compare.Result
	if f.against != "" {
		result, err = compare.Datasets(data.side(baseline), side, options)
	} else {
		result, err = compare.Levels(side, by, options)
	}
	if err != nil {
		return nil, err
	}
	return &result, nil
}

func (f *compareFlags) options(in inputs, direction dataset.Direction) (options compare.Options, err error) {
	options = compare.Options{Direction: direction, Threshold: in.stored.Comparing().Threshold}
	if direction == "" {
		return options, fmt.Errorf("nothing says whether more of %q is better; give --maximize or --minimize", in.target.Metric)
	}
	if f.threshold == "" {
		return options, nil
	}
	if options.Threshold, err = quantity.ParseFraction(f.threshold); err != nil || options.Threshold < 0 {
		return options, fmt.Errorf("--threshold %s is not a percentage from 0%% up; write it like 5%%", f.threshold)
	}
	return options, nil
}

// side applies to a campaign's rounds the flags that were applied to its samples. Those that merge configurations leave no pairs.
func (f *dataFlags) side(in inputs) compare.Side {
	origin := in.stored.Origin
	origin.Rounds = nil
	var configs []dataset.Config
	for _, series := range in.stored.Origin.Rounds {
		if series.Config = f.place(in.stored.Dataset, series.Config, in.params); series.Config != nil {
			origin.Rounds, configs = append(origin.Rounds, series), append(configs, series.Config)
		}
	}
	if len(dataset.Union(configs)) < len(configs) {
		origin.By = ""
	} else if origin.By != "" {
		origin.By = f.paramName(origin.By, in.params)
	}
	return compare.Side{Data: in.data(), Recipe: in.recipe, Origin: origin}
}
