package analyze

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

func importCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE --name NAME",
		Short: "Store a file as a dataset",
		Long: `Store a file as a dataset, which commands and experiments can then name.
describe, with the same flags, shows how the file will be read.`,
		Example: "  harnessctl import results.csv --name old-host --where machine=blade",
		Args:    cobra.ExactArgs(1),
	}
	name := cmd.Flags().String("name", "", "the dataset's `NAME`")
	data := addDataFlags(cmd, daemon)
	_ = cmd.MarkFlagRequired("name") // The flag exists.
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		file, err := data.openFile(args[0], data.all)
		if err != nil {
			return err
		}
		reading, err := data.readOne(cmd, file)
		if err != nil {
			return err
		}
		stored := reading.Dataset
		if len(stored.Samples) == 0 {
			return fmt.Errorf("%s has no row with a value of %q; check --metric", args[0], stored.Metric)
		}
		if daemon.Import == nil {
			return errors.New("import needs the daemon; start harnessd")
		}
		stored.Name = *name
		// Nothing here holds the samples while they are sent.
		done := fmt.Sprintf("imported %s: %d configurations of %q", stored.Name, len(stored.Samples), stored.Metric)
		if err := daemon.Import(cmd.Context(), stored); err != nil {
			return err
		}
		cmd.PrintErrln(done)
		return nil
	}
	return cmd
}
