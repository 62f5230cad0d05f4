package analyze

import (
	"io"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/auto"
)

const predictedColumn = "predicted"

func predictCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict [--legacy DATA]... --samples DATA [--at FILE]",
		Short: "Predict every configuration from a few samples",
		Args:  cobra.NoArgs,
	}
	var req request
	cmd.Flags().StringVar(&req.target, "samples", "", "`DATA` measured on the target")
	cmd.Flags().StringVar(&req.list, "at", "", "a `FILE` of the configurations to predict")
	data := addDataFlags(cmd, daemon)
	data.addLegacy(cmd)
	seed := cmd.Flags().Uint64("seed", 0, "seed of the model's random draws")
	format := output.Flag(cmd)
	_ = cmd.MarkFlagRequired("samples")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		in, err := data.load(cmd, req)
		if err != nil {
			return err
		}
		wanted, err := in.wanted("--at")
		if err != nil {
			return err
		}
		problem, err := in.problem(wanted, *seed)
		if err != nil {
			return err
		}
		surface, err := auto.Predict(problem)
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
