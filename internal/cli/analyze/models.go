package analyze

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
)

func modelsCommand(daemon Daemon) *cobra.Command {
	cmd := commandGroup("models", "List, print and delete the models that predict --save kept")
	cmd.AddCommand(listModelsCommand(daemon), &cobra.Command{
		Use: "show NAME", Short: "Print a saved model and its data as JSON, which --model reads too", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			saved, err := readModel(cmd.Context(), daemon, args[0])
			if err != nil {
				return err
			}
			return output.WriteJSON(cmd.OutOrStdout(), saved)
		},
	}, deleteCommand(daemon, "a saved model and its copy of the data", Library.DeleteModel))
	return cmd
}

func listModelsCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the saved models", Args: cobra.NoArgs}
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		models, err := daemon.Library().Models(cmd.Context())
		if err != nil {
			return err
		}
		rows := output.NewRows(cmd.OutOrStdout(), *format, "name", "technique", "metric", "samples", "configurations", "saved", "data")
		for _, m := range models {
			rows.Add(output.Text(m.Name), output.Text(m.Technique), output.Text(m.Metric), output.Count(m.Samples), output.Count(m.Configurations),
				output.Text(m.Saved.Format(time.RFC3339)), output.Text(strings.Join(m.Sources, ", ")))
		}
		return rows.Close()
	}
	return cmd
}
