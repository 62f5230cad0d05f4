package cli

import (
	"time"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
)

func workersCommand(client connect) *cobra.Command {
	cmd := &cobra.Command{Use: "workers", Short: "List the workers of every pool, and what each is doing", Args: cobra.NoArgs}
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		workers, err := client().Workers(cmd.Context())
		if err != nil {
			return err
		}
		if *format == output.JSON {
			return output.WriteJSON(cmd.OutOrStdout(), workers)
		}
		rows := output.NewRows(cmd.OutOrStdout(), *format, "name", "pool", "state", "campaign", "runs", "seen", "hardware", "version", "detail")
		spellings := map[string]dataset.Spellings{}
		for _, w := range workers {
			detail := w.Message
			if w.Current != nil {
				if _, asked := spellings[w.Campaign]; !asked && *format == output.Table {
					status, _ := client().Status(cmd.Context(), w.Campaign) // Without it, sizes are shown in bytes.
					spellings[w.Campaign] = status.Spellings
				}
				w.Current.Host = ""
				detail = describeCurrent(w.Current, spellings[w.Campaign])
			}
			rows.Add(output.Text(w.Name), output.Text(w.Pool), output.Text(string(w.State)), output.Text(w.Campaign), output.Count(w.Runs),
				output.Text(w.Seen.UTC().Format(time.RFC3339)), output.Text(w.Hardware), output.Text(w.Version), output.Text(detail))
		}
		return rows.Close()
	}
	return cmd
}
