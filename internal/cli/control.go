package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"harness/internal/api"
	"harness/internal/campaign"
	"harness/internal/quantity"
	"harness/internal/record"
)

func pauseCommand(client connect) *cobra.Command {
	return reportingCommand("pause NAME", "Stop a campaign until it is resumed, dropping the trial in progress", client, (*api.Client).Pause)
}

func cancelCommand(client connect) *cobra.Command {
	return reportingCommand("cancel NAME", "End a campaign, and keep its runs", client, (*api.Client).Cancel)
}

func resumeCommand(client connect) *cobra.Command {
	var goal record.Goal
	var target string
	cmd := reportingCommand("resume NAME", "Queue a stopped campaign again, perhaps with a larger budget or a tighter target", client,
		func(c *api.Client, ctx context.Context, name string) (_ campaign.Status, err error) {
			if target != "" {
				if goal.TargetError, err = quantity.ParseFraction(target); err != nil {
					return campaign.Status{}, fmt.Errorf("--target-error: %w", err)
				}
			}
			return c.Resume(ctx, name, goal)
		})
	cmd.Flags().StringVar(&target, "target-error", "", "a new target, such as 5%")
	cmd.Flags().IntVar(&goal.Samples, "budget-samples", 0, "a new total of samples, counting those already taken")
	cmd.Flags().DurationVar(&goal.Time, "budget-time", 0, "a new total of machine time, counting what was already spent")
	return cmd
}

func deleteCommand(client connect) *cobra.Command {
	cmd := &cobra.Command{Use: "delete NAME", Short: "Delete a dataset and its campaign's runs for good", Args: oneArgument}
	sure := cmd.Flags().Bool("yes", false, "confirm that the measurements may be lost")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !*sure {
			return fmt.Errorf("this deletes %s and all its runs for good; add --yes to go ahead", args[0])
		}
		return client().Delete(cmd.Context(), args[0])
	}
	return cmd
}
