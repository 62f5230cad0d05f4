package analyze

import (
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
adds its interactions. The first parameters are the ones to give --map-params.

DATA is a file or a stored dataset's name.`,
		Args: cobra.ExactArgs(1),
	}
	data := addDataFlags(cmd, daemon)
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		reading, err := data.loadOne(cmd, args[0])
		if err != nil {
			return err
		}
		effects, err := sensitivity.Analyze(reading.Dataset)
		if err != nil {
			return err
		}
		rows := output.NewRows(cmd.OutOrStdout(), *format, "parameter", "low", "high", "effect", "alone_pct", "total_pct")
		for _, e := range effects {
			rows.Add(output.Text(e.Parameter), output.Level(e.Low), output.Level(e.High),
				output.Measured(e.Change), output.Measured(100*e.Alone), output.Measured(100*e.Total))
		}
		return rows.Close()
	}
	return cmd
}
