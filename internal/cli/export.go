package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/analyze"
	"harness/internal/cli/output"
	"harness/internal/dataset"
)

func exportCommand(client connect) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export NAME",
		Short: "Print a dataset's samples, or every run with its verdict",
		Long: `Print a dataset's samples, or with --runs every run with its verdict. CPU is in
cores, bandwidth in MiB/s and sizes in MiB. A table shows the sizes of your own
parameters as they were typed, and CSV and JSON in bytes. With --runs, JSON adds
each run's traces.`,
		Args: oneArgument,
	}
	runs := cmd.Flags().Bool("runs", false, "a row for each run, rejected ones included")
	metrics := cmd.Flags().StringArray("metric", nil, "another of the dataset's metrics, by `NAME`; repeat for several side by side")
	format := output.Flag(cmd, analyze.Benchmark)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		metric := cmp.Or(*metrics...)
		switch {
		case *runs:
			return exportRuns(cmd, client(), *format, args[0], metric)
		case len(*metrics) > 1:
			return exportMetrics(cmd, client(), *format, args[0], *metrics)
		}
		stored, err := client().Dataset(cmd.Context(), args[0], metric)
		if err != nil {
			return err
		}
		data, spellings := stored.Dataset, stored.Levels.Spellings()
		if *format == analyze.Benchmark {
			warnOfUnsteady(cmd, data, spellings)
		}
		// Files keep the order measured, by which `next` checks its own predictions.
		if *format == output.Table {
			sortSamples(data)
		}
		return analyze.WriteDataset(cmd.OutOrStdout(), *format, data, spellings)
	}
	return cmd
}

// warnOfUnsteady names the samples that rest on unsteady runs, for a format that has no column to mark them in.
func warnOfUnsteady(cmd *cobra.Command, data dataset.Dataset, spellings dataset.Spellings) {
	for _, sample := range data.Measured().Samples {
		if sample.Unsteady > 0 {
			output.Warn(cmd, fmt.Sprintf("%d of the %d runs at %s were unsteady; measure again with duration: auto, or a longer one",
				sample.Unsteady, sample.Runs, cmp.Or(spellings.Config(sample.Config), "the only configuration")))
		}
	}
}

func sortSamples(data dataset.Dataset) {
	order := byLevels(data.Params)
	slices.SortStableFunc(data.Samples, func(a, b dataset.Sample) int { return order(a.Config, b.Config) })
	slices.SortStableFunc(data.Saturated, order)
}
