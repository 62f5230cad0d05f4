package cli

import (
	"github.com/spf13/cobra"

	"harness/internal/cli/output"
)

func runCommand(client connect) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Start a campaign, and follow it to its end",
		Long: `Start a campaign, and follow it to its end. The exit status is 0 only if it completed.
Ctrl-C stops following, and leaves the campaign running.

A file that differs from a stopped campaign's only in its target or budget
continues that campaign, without repeating a run.`,
		Args: oneArgument,
	}
	detach := cmd.Flags().Bool("detach", false, "queue the campaign and return")
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		submission, err := readSubmission(cmd, args[0])
		if err != nil {
			return err
		}
		status, err := submission.send(cmd.Context(), client())
		if err != nil {
			return err
		}
		if *detach {
			return printStatus(cmd, *format, status)
		}
		return follow(cmd, client(), *format, status.Name)
	}
	return cmd
}
