package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"harness/internal/library"
	"harness/internal/results"
)

func logCommand(client connect) *cobra.Command {
	cmd := &cobra.Command{Use: "log NAME", Short: "Print why a campaign's latest failed run did, and the end of its output", Args: oneArgument}
	number := cmd.Flags().Int("run", 0, "the run's number `N`, in place of the latest that went wrong")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var found *results.JudgedRun
		var columns library.Columns
		err := client().Runs(cmd.Context(), args[0], false, func(c library.Columns) error { columns = c; return nil }, func(run results.JudgedRun) error {
			// Only a failure keeps any output, so no later run that was merely rejected hides one.
			latest := run.Fault != nil && (found == nil || found.Status != results.Failed || run.Status == results.Failed)
			if run.Number == *number || *number == 0 && latest {
				found = &run
			}
			return nil
		})
		switch {
		case err != nil:
			return err
		case found == nil && *number != 0:
			return fmt.Errorf("%s has no run %d; `harnessctl export %[1]s --runs` lists them", args[0], *number)
		case found == nil:
			return fmt.Errorf("no run of %s went wrong; `harnessctl status %[1]s` has the output behind a campaign's own failure", args[0])
		}
		err = printFields(cmd.OutOrStdout(), []field{
			{"run", fmt.Sprint(found.Number)}, {"configuration", columns.Spellings.Config(found.Config)}, {"host", found.Host},
			{"status", string(found.Status)}, {"reason", found.Reason},
		})
		if err == nil && found.Fault != nil && found.Fault.Log != "" {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "\n%s\n", printable(strings.TrimSpace(found.Fault.Log)))
		}
		return err
	}
	return cmd
}
