package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"harness/internal/campaign"
	"harness/internal/cli/output"
)

func planCommand(client connect) *cobra.Command {
	cmd := &cobra.Command{Use: "plan FILE", Short: "Check an experiment against the daemon's machine, and count its runs and time", Args: oneArgument}
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		submission, err := readSubmission(cmd, args[0])
		if err != nil {
			return err
		}
		for _, one := range submission.campaigns() {
			plan, err := client().Plan(cmd.Context(), one)
			if err != nil {
				return err
			}
			if err := printPlan(cmd, *format, plan); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}

func printPlan(cmd *cobra.Command, format output.Format, plan campaign.Plan) error {
	defer output.Warn(cmd, plan.Warnings...)
	switch out := cmd.OutOrStdout(); format {
	case output.JSON:
		return output.WriteJSON(out, plan)
	case output.CSV:
		rows := output.NewRows(out, format, "name", "strategy", "configurations", "samples", "runs", "max_runs", "estimated_seconds", "max_estimated_seconds",
			"likely_runs", "likely_seconds", "min_runs", "min_seconds")
		rows.Add(output.Text(plan.Name), output.Text(string(plan.Strategy)), output.Count(plan.Configurations), output.Count(plan.Samples),
			output.Count(plan.Runs), output.Count(plan.MaxRuns), output.Measured(plan.Seconds), output.Measured(plan.MaxSeconds),
			output.Count(plan.LikelyRuns), output.Measured(plan.LikelySeconds), output.Count(plan.MinRuns), output.Measured(plan.MinSeconds))
		return rows.Close()
	default:
	}
	samples := fmt.Sprint(plan.Samples)
	if plan.Strategy.Modeled() {
		samples = "at most " + samples
	}
	saved := ""
	if plan.SavedRuns > 0 {
		saved = fmt.Sprintf("prune %d configurations and lend values to %d, which saves %d runs", plan.Pruned, plan.Borrowed, plan.SavedRuns)
		if plan.SavedSeconds > 0 {
			saved += " and " + seconds(plan.SavedSeconds)
		}
		saved += " of the grid"
	}
	kept := ""
	if plan.KeptRuns > 0 {
		kept = fmt.Sprintf("the stored campaign keeps its %d runs, and these are new:", plan.KeptRuns)
	}
	place := field{"disk", plan.Disk.String()}
	if plan.Pool != "" {
		place = field{"pool", fmt.Sprintf("%s, with %d workers", plan.Pool, plan.Workers)}
	}
	return printFields(cmd.OutOrStdout(), []field{
		{"campaign", plan.Name}, {"strategy", string(plan.Strategy)}, {"metric", plan.Metric}, {"server", plan.Server},
		{"legacy", strings.Join(plan.Legacy, ", ")}, {"configurations", fmt.Sprint(plan.Configurations)}, {"clues", saved}, {"samples", samples},
		{"grows", kept}, {"runs", likelyRuns(plan)}, {"likely time", likelyTime(plan)}, {"extremes", extremes(plan)}, place,
	})
}

func likelyRuns(plan campaign.Plan) string {
	if plan.MinRuns == plan.MaxRuns {
		return fmt.Sprint(plan.LikelyRuns)
	}
	return fmt.Sprintf("about %d, which is a guess until runs come in", plan.LikelyRuns)
}

func likelyTime(plan campaign.Plan) string {
	if plan.LikelyRuns == 0 {
		return ""
	}
	if plan.LikelySeconds == 0 && plan.KeptRuns == 0 {
		return "unknown until the first trial has run"
	}
	text := fmt.Sprintf("%s, at about %s a trial", seconds(plan.LikelySeconds), seconds(plan.TrialSeconds))
	if plan.MaxTrialSeconds > 0 {
		text += fmt.Sprintf("; one whose throughput is low or cycles takes up to %s", seconds(plan.MaxTrialSeconds))
	}
	return text
}

// extremes is empty where the count of runs is certain.
func extremes(plan campaign.Plan) string {
	runs := func(count int, taking float64) string {
		text := fmt.Sprintf("%d runs", count)
		if count == 1 {
			text = "1 run"
		}
		if taking > 0 {
			text += " in " + seconds(taking)
		}
		return text
	}
	fewest := runs(plan.MinRuns, plan.MinSeconds)
	switch {
	case plan.MinRuns == plan.MaxRuns:
		return ""
	case plan.OpenEnded:
		return fmt.Sprintf("at least %s; the model chooses the repeats, which only budget.time bounds in practice", fewest)
	}
	return fmt.Sprintf("from %s to %s", fewest, runs(plan.MaxRuns, plan.MaxSeconds))
}

func seconds(s float64) string { return roughly(time.Duration(min(s, 9e9) * float64(time.Second))) }
