package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
)

func runCommand(client connect) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Start a campaign, and follow it to its end",
		Long: `Start a campaign, and follow it to its end. The exit status is 0 only if it completed.
Ctrl-C stops following, and leaves the campaign running.

A file with a stopped campaign's name may add levels or repeats to it, or change
its target or budget, and no run is made again. A file that names several pools
starts a campaign on each, as NAME-POOL, and they are followed in turn.`,
		Args: oneArgument,
	}
	detach := cmd.Flags().Bool("detach", false, "queue the campaign and return")
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		submission, err := readSubmission(cmd, args[0])
		if err != nil {
			return err
		}
		statuses, err := submission.send(cmd.Context(), client())
		// A refusal must not wait for the end of the campaigns that were queued before it.
		follows := !*detach && err == nil
		for _, status := range statuses {
			if follows {
				err = errors.Join(err, follow(cmd, client(), *format, status.Name))
			} else {
				err = errors.Join(err, printStatus(cmd, *format, status))
			}
		}
		return err
	}
	return cmd
}
