package cli

import (
	"os"

	"github.com/spf13/cobra"

	"harness/internal/outfile"
	"harness/internal/store"
)

func backupCommand(client connect) *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the store of a running daemon to a file",
		Long: `Copy the store of a running daemon to a file. To restore it, stop harnessd and
put the file in the data directory as harness.db.`,
		Args: oneArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := store.Replaceable(args[0]); err != nil {
				return err
			}
			// An older backup is replaced only by a whole, sound one.
			return outfile.Replace(args[0], 0o600, func(draft *os.File) error {
				if err := client().Backup(cmd.Context(), draft); err != nil {
					return err
				}
				return store.Verify(draft.Name())
			})
		},
	}
}
