package cli

import (
	"io"

	"github.com/spf13/cobra"

	"harness/internal/experiment"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the experiment file's JSON schema, for an editor",
		Example: `  harnessctl schema > experiment.schema.json
Then begin an experiment file with this line:
  # yaml-language-server: $schema=experiment.schema.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), experiment.Schema)
			return err
		},
	}
}
