package analyze

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/study"
	"harness/internal/remedy"
	"harness/internal/table"
)

const predictedColumn = "predicted"

func predictCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict [--legacy DATA]... --samples DATA [--at FILE]",
		Short: "Predict every configuration from a few samples",
		Long: `Predict the metric, with a 90% interval, at each row of --at. Without --at,
predict the campaign's space, or else the legacy data's configurations, or else
every combination of the sampled levels. A measured row has its sample's mean,
unless that is one or two runs, whose noise the model takes out. A configuration
that a campaign gave up has no value, nor has one that cannot keep up with its
arrival rate.

DATA is a file or a stored dataset's name. A campaign brings its own legacy data,
technique, seed, templates and clues. --save keeps the model with its data, and
--model reloads it.`,
		Example: `  harnessctl predict --legacy old.csv --samples new.csv
  harnessctl predict --samples new-host --format csv
  harnessctl predict --samples new.csv --templates mine.templates --save read-heavy
  harnessctl predict --legacy 10.csv --legacy 20.csv --legacy 40.csv --extrapolate`,
		Args: cobra.NoArgs,
	}
	var req request
	cmd.Flags().StringVar(&req.target, "samples", "", "`DATA` measured on the target")
	cmd.Flags().StringVar(&req.list, "at", "", "a `FILE` of the configurations to predict")
	cmd.Flags().StringArrayVar(&req.via, "via", nil, "`DATA` measured between the legacy and the target, to chain maps through; repeat in order")
	extrapolate := cmd.Flags().Bool("extrapolate", false, "predict the next in the series of --legacy, oldest first, with no samples (default: a gp map in ratio form)")
	data := addDataFlags(cmd, daemon)
	data.addLegacy(cmd)
	models := addModelFlags(cmd, "a campaign's, or else auto", "linear for mapping, otherwise gp")
	reload := addModelSource(cmd, daemon)
	saveAs := cmd.Flags().String("save", "", "keep the model and its data under a `NAME`, or in a file that ends in .json")
	format := output.Flag(cmd)
	cmd.MarkFlagsMutuallyExclusive("extrapolate", "save")
	cmd.MarkFlagsMutuallyExclusive("via", "model")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := reload.into(cmd, &req, models); err != nil {
			return err
		}
		chooseRecipe := models.one
		switch {
		case *extrapolate && (req.target != "" || len(req.via) > 0 || len(data.legacyNames) < 2):
			return errors.New("--extrapolate takes two or more --legacy, oldest first, and neither --samples nor --via")
		case *extrapolate:
			chooseRecipe = models.extrapolation
		case req.target == "" && req.saved == nil:
			return errors.New("there are no samples of the target; give --samples DATA or a saved --model, or --extrapolate a series of --legacy")
		}
		in, err := data.load(cmd, req)
		if err != nil {
			return err
		}
		recipe, err := chooseRecipe(in)
		if err != nil {
			return err
		}
		s, wanted, err := in.study(recipe, "--at")
		if err != nil {
			return err
		}
		surface, err := s.Surface()
		if err != nil {
			return err
		}
		output.Warn(cmd, remedy.Texts(surface.Warnings)...)
		in.reportWeights(cmd, surface.LegacyWeights)
		if *saveAs != "" {
			if err := saveModel(cmd, daemon, *saveAs, in, s); err != nil {
				return err
			}
		}
		if failed := len(wanted) - len(dataset.Without(wanted, s.Failed())); failed > 0 {
			output.Warn(cmd, fmt.Sprintf("%d of %d rows have no value, as their configurations were given up; the campaign's runs give the reasons", failed, len(wanted)))
		}
		return writePredictions(cmd.OutOrStdout(), *format, in, wanted, surface.Options, s)
	}
	return cmd
}

// writePredictions leaves the value and its interval empty for a wanted configuration that is no option.
func writePredictions(w io.Writer, format output.Format, in inputs, wanted []dataset.Config, options []modeling.Option, s *study.Study) error {
	borrowed, saturated := s.Borrowed(), dataset.Keys(s.Saturated())
	var more []string
	if len(saturated) > 0 || slices.ContainsFunc(options, func(o modeling.Option) bool { return o.MaySaturate }) {
		more = []string{table.Saturated}
	}
	byKey := make(map[string]modeling.Option, len(options))
	for _, o := range options {
		byKey[o.Config.Key()] = o
	}
	lenders := make(map[string]dataset.Config, len(borrowed))
	for _, sample := range borrowed {
		lenders[sample.Config.Key()] = sample.BorrowedFrom
	}
	params, spellings := in.params, in.levels.Spellings()
	marks := marking{unsteady: anyUnsteady(options), borrowed: len(borrowed) > 0, spellings: spellings}
	rows := output.NewRows(w, format, marks.header(slices.Concat(params, []string{predictedColumn, "low", "high"}, more))...)
	for _, config := range wanted {
		key := config.Key()
		o, found := byKey[key]
		values := make([]output.Cell, 3)
		if found {
			values = []output.Cell{output.Measured(o.Value), output.Measured(o.Low), output.Measured(o.High)}
		}
		switch {
		case saturated[key]:
			values = append(values, output.Text("yes"))
		case o.MaySaturate:
			values = append(values, output.Text("maybe"))
		case more != nil:
			values = append(values, output.Text("no"))
		}
		rows.Add(marks.row(append(output.Levels(params, config, spellings), values...), o.Unsteady, lenders[key])...)
	}
	return rows.Close()
}

func header(params []string, more ...string) []string {
	return append(params[:len(params):len(params)], more...)
}
