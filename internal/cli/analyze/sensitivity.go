package analyze

import (
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/modeling/sensitivity"
)

func sensitivityCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sensitivity DATA",
		Short: "Rank the parameters by their effect on the metric",
		Long: `Rank the parameters by a 2^k factorial analysis of the corners of the space.

effect is the metric's mean change from the low level to the high one. alone_pct
is the share of the variance that a parameter explains by itself, and total_pct
adds its interactions. effect_ci95 is the half-width of the effect's 95% interval.
The first parameters are the ones to give --map-params.

DATA is a file or a stored dataset's name.`,
		Args: cobra.ExactArgs(1),
	}
	data := addDataFlags(cmd, daemon)
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		reading, spellings, err := data.loadOne(cmd, args[0])
		if err != nil {
			return err
		}
		if len(reading.Dataset.Params) == 0 {
			return nothingToModel(reading.Dataset)
		}
		analysis, err := sensitivity.Analyze(reading.Dataset)
		if err != nil {
			return err
		}
		if missing := analysis.Missing; len(missing) > 0 {
			output.Warn(cmd, fmt.Sprintf("%d of %d corners have no value, such as %s, so each effect is a mean over the corners that can be compared",
				len(missing), analysis.Corners, spellings.Config(missing[0])))
		}
		if slices.ContainsFunc(analysis.Effects, func(e sensitivity.Effect) bool { return math.IsNaN(e.CI95) }) {
			output.Warn(cmd, "some corners have no spread, so their effects have no interval and may be noise; give repeated runs or a ci95 column")
		}
		rows := output.NewRows(cmd.OutOrStdout(), *format, "parameter", "low", "high", "effect", "alone_pct", "total_pct", "effect_ci95")
		for _, e := range analysis.Effects {
			rows.Add(output.Text(e.Parameter), output.Spelled(e.Parameter, e.Low, spellings), output.Spelled(e.Parameter, e.High, spellings),
				output.Measured(e.Change), output.Measured(100*e.Alone), output.Measured(100*e.Total), output.Measured(e.CI95))
		}
		return rows.Close()
	}
	return cmd
}
