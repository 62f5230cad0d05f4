package analyze

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling"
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

DATA is a file or a stored dataset's name. A campaign brings its own legacy data.`,
		Example: `  harnessctl predict --legacy old.csv --samples new.csv
  harnessctl predict --samples new-host --format csv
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
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		chooseModel := models.one
		switch {
		case *extrapolate && (req.target != "" || len(req.via) > 0 || len(data.legacyNames) < 2):
			return errors.New("--extrapolate takes two or more --legacy, oldest first, and neither --samples nor --via")
		case *extrapolate:
			chooseModel = models.extrapolation
		case req.target == "":
			return errors.New("there are no samples of the target; give --samples DATA, or --extrapolate a series of --legacy")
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
		return writePredictions(cmd.OutOrStdout(), *format, problem, surface, wanted)
	}
	return cmd
}

func writePredictions(w io.Writer, format output.Format, problem modeling.Problem, surface modeling.Surface, wanted []dataset.Config) error {
	predictions := make(map[string]modeling.Prediction, len(problem.Space))
	for i, config := range problem.Space {
		predictions[config.Key()] = surface.Predictions[i]
	}
	rows := output.NewRows(w, format, header(problem.Params, predictedColumn, "low", "high")...)
	for _, config := range wanted {
		p := predictions[config.Key()]
		rows.Add(append(output.Levels(problem.Params, config), output.Measured(p.Value), output.Measured(p.Low), output.Measured(p.High))...)
	}
	return rows.Close()
}

func header(params []string, more ...string) []string {
	return append(params[:len(params):len(params)], more...)
}
