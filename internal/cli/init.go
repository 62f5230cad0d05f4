package cli

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"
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
			file, err := createNew(args[0], 0o644)
			if err != nil {
				return err
			}
			_, err = file.WriteString(starter)
			if err := errors.Join(err, file.Close()); err != nil {
				return err
			}
			cmd.PrintErrf("wrote %s; check it with `harnessctl plan %[1]s`\n", args[0])
			return nil
		},
	}
}

// createNew never overwrites.
func createNew(path string, mode fs.FileMode) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s exists already; choose another name, or remove it", path)
	}
	return file, err
}
