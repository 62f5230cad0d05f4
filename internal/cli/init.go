package cli

import (
	_ "embed"
	"fmt"

	"github.com/spf13/cobra"

	"harness/internal/outfile"
)

//go:embed starter.yaml
var starter string

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init [FILE]",
		Short:   "Print a commented experiment file to start from, or write it to FILE",
		Example: "  harnessctl init > experiment.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				_, err := fmt.Fprint(cmd.OutOrStdout(), starter)
				return err
			}
			if err := outfile.Create(args[0], 0o644, outfile.Bytes([]byte(starter))); err != nil {
				return err
			}
			cmd.PrintErrf("wrote %s; check it with `harnessctl plan %[1]s`\n", args[0])
			return nil
		},
	}
}
