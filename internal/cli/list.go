package cli

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"harness/internal/campaign"
	"harness/internal/cli/output"
)

func listCommand(client connect) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the campaigns and imported datasets", Args: cobra.NoArgs}
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		list, err := client().List(cmd.Context())
		if err != nil {
			return err
		}
		return printList(cmd, *format, list)
	}
	return cmd
}

func printList(cmd *cobra.Command, format output.Format, list []campaign.Status) error {
	if format == output.JSON {
		return output.WriteJSON(cmd.OutOrStdout(), list)
	}
	rows := output.NewRows(cmd.OutOrStdout(), format, "name", "state", "strategy", "metric", "samples", "configurations", "runs", "stop_reason", "remaining", "created", "host", "size")
	for _, s := range list {
		var left, created, size output.Cell
		if !s.Created.IsZero() {
			created = output.Text(s.Created.UTC().Format(time.RFC3339)).ShownAs(s.Created.Local().Format("2006-01-02 15:04"))
		}
		if s.Size > 0 {
			size = output.Count(int(s.Size)).ShownAs(s.Size.String())
		}
		if s.Remaining > 0 {
			left = output.Text(roughly(s.Remaining))
		}
		rows.Add(output.Text(s.Name), output.Text(string(s.State)), output.Text(string(s.Strategy)), output.Text(s.Metric),
			output.Count(s.Samples), output.Count(s.Configurations), output.Count(s.Runs), output.Text(string(s.StopReason)), left,
			created, output.Text(cmp.Or(s.Pool, s.Host)), size)
	}
	return rows.Close()
}
