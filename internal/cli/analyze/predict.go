package analyze

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/clue"
	"harness/internal/modeling/mapping"
)

const predictedColumn = "predicted"

func predictCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict [--legacy DATA]... --samples DATA [--at FILE]",
		Short: "Predict every configuration from a few samples",
		Long: `Predict the metric, with a 90% interval, at each row of --at. Without --at,
predict the campaign's space, or else the legacy data's configurations, or else
every combination of the sampled levels.

DATA is a file or a stored dataset's name. A campaign brings its own legacy data,
templates and clues. --save keeps the model with its data, and --model reloads it.`,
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
	models := addModelFlags(cmd, "auto", "linear for mapping, otherwise gp")
	reload := addModelSource(cmd, daemon)
	saveAs := cmd.Flags().String("save", "", "keep the model and its data under a `NAME`, or in a file that ends in .json")
	format := output.Flag(cmd)
	cmd.MarkFlagsMutuallyExclusive("extrapolate", "save")
	cmd.MarkFlagsMutuallyExclusive("via", "model")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := reload.into(cmd, &req, models); err != nil {
			return err
		}
		chooseModel := models.one
		switch {
		case *extrapolate && (req.target != "" || len(req.via) > 0 || len(data.legacyNames) < 2):
			return errors.New("--extrapolate takes two or more --legacy, oldest first, and neither --samples nor --via")
		case *extrapolate:
			chooseModel = models.extrapolation
		case req.target == "" && req.saved == nil:
			return errors.New("there are no samples of the target; give --samples DATA or a saved --model, or --extrapolate a series of --legacy")
		}
		in, err := data.load(cmd, req)
		if err != nil {
			return err
		}
		model, err := chooseModel(in)
		if err != nil {
			return err
		}
		wanted, err := in.wanted("--at")
		if err != nil {
			return err
		}
		problem, err := in.problem(wanted, *models.seed)
		if err != nil {
			return err
		}
		surface, err := mapping.Chain(problem, in.via, model.predict)
		if err != nil {
			return err
		}
		output.Warn(cmd, surface.Warnings...)
		in.reportWeights(cmd, surface.LegacyWeights)
		plan, err := clue.Apply(in.templates.Clues, problem.Space)
		if err != nil {
			return err
		}
		if *saveAs != "" {
			if err := saveModel(cmd, daemon, *saveAs, in, models.recipe(model), problem.Space); err != nil {
				return err
			}
		}
		return writePredictions(cmd.OutOrStdout(), *format, problem, surface, wanted, plan.Borrow(problem.Samples))
	}
	return cmd
}

// writePredictions lets a borrowed value overrule the model's, and stretches the interval to hold it.
func writePredictions(w io.Writer, format output.Format, problem modeling.Problem, surface modeling.Surface, wanted []dataset.Config, borrowed []dataset.Sample) error {
	predictions := make(map[string]modeling.Prediction, len(problem.Space))
	for i, config := range problem.Space {
		predictions[config.Key()] = surface.Predictions[i]
	}
	lenders := make(map[string]dataset.Config, len(borrowed))
	for _, sample := range borrowed {
		key := sample.Config.Key()
		p := predictions[key]
		predictions[key], lenders[key] = modeling.Prediction{Value: sample.Mean, Low: min(p.Low, sample.Mean), High: max(p.High, sample.Mean)}, sample.BorrowedFrom
	}
	marks := marking(len(borrowed) > 0)
	rows := output.NewRows(w, format, marks.header(header(problem.Params, predictedColumn, "low", "high"))...)
	for _, config := range wanted {
		key := config.Key()
		p := predictions[key]
		rows.Add(marks.row(append(output.Levels(problem.Params, config), output.Measured(p.Value), output.Measured(p.Low), output.Measured(p.High)), lenders[key])...)
	}
	return rows.Close()
}

func header(params []string, more ...string) []string {
	return append(params[:len(params):len(params)], more...)
}
