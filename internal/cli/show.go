package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func showCommand(client connect) *cobra.Command {
	return &cobra.Command{
		Use:   "show NAME",
		Short: "Print a campaign's experiment file, with its defaults written out",
		Long: `Print a campaign's experiment file as it ran, ready for run on another machine.
Its defaults are written out, and comments name the other files that it needs.
PASSWORD stands in for any password of the testbed.`,
		Example: "  harnessctl show new-host > new-host.yaml",
		Args:    oneArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := client().Experiment(cmd.Context(), args[0])
			if err == nil {
				_, err = fmt.Fprint(cmd.OutOrStdout(), text)
			}
			return err
		},
	}
}
