package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/api"
	"harness/internal/cli/analyze"
	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/table"
)

// exportMetrics prints a row for each configuration, with several metrics side by side.
func exportMetrics(cmd *cobra.Command, client *api.Client, format output.Format, name string, metrics []string) error {
	if format == analyze.Benchmark {
		return fmt.Errorf("the %s format has one metric; give --metric once", format)
	}
	var all []dataset.Dataset
	var spellings dataset.Spellings
	var configs []dataset.Config
	var header []string
	for _, metric := range metrics {
		stored, err := client.Dataset(cmd.Context(), name, metric)
		if err != nil {
			return err
		}
		data := stored.Dataset.Measured()
		if slices.Contains(header, data.Metric) {
			return fmt.Errorf("--metric names %s twice; name it once", data.Metric)
		}
		all, spellings = append(all, data), stored.Levels.Spellings()
		configs, header = dataset.Union(configs, data.Configs(), data.Saturated), append(header, data.Metric, data.Metric+table.IntervalSuffix)
	}
	params := all[0].Params
	if format == output.Table {
		slices.SortStableFunc(configs, byLevels(params))
	}
	samples := make([]map[string]dataset.Sample, len(all))
	for i, data := range all {
		samples[i] = map[string]dataset.Sample{}
		for _, sample := range data.Samples {
			samples[i][sample.Config.Key()] = sample
		}
	}
	saturated := dataset.Keys(all[0].Saturated)
	rows := output.NewRows(cmd.OutOrStdout(), format, slices.Concat(params, header, []string{"runs", table.UnsteadyColumn})...)
	for _, config := range configs {
		cells, key, runs, unsteady := output.Levels(params, config, spellings), config.Key(), 0, 0
		for _, of := range samples {
			var value, interval output.Cell
			if sample, found := of[key]; found {
				value, runs, unsteady = output.Measured(sample.Mean), max(runs, sample.Runs), max(unsteady, sample.Unsteady)
				if sample.Runs > 1 {
					interval = output.Measured(sample.CI95())
				}
			} else if saturated[key] {
				value = output.Text(table.Saturated)
			}
			cells = append(cells, value, interval)
		}
		rows.Add(append(cells, output.Count(runs), output.Count(unsteady))...)
	}
	return rows.Close()
}

func byLevels(params []string) func(a, b dataset.Config) int {
	return func(a, b dataset.Config) int {
		return slices.CompareFunc(params, params, func(name, _ string) int { return a[name].Compare(b[name]) })
	}
}
