package cli

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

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
			// An older backup is replaced only by a whole, sound one.
			draft, err := os.CreateTemp(filepath.Dir(args[0]), ".harness-backup-")
			if err != nil {
				return err
			}
			defer os.Remove(draft.Name())
			if err := cmp.Or(client().Backup(cmd.Context(), draft), draft.Sync(), draft.Close()); err != nil {
				return err
			}
			if err := store.Verify(draft.Name()); err != nil {
				return err
			}
			if err := store.Replaceable(args[0]); err != nil {
				return err
			}
			return os.Rename(draft.Name(), args[0])
		},
	}
}
