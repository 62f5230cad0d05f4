package analyze

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/table"
)

func describeCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "describe DATA",
		Short: "Show how a dataset is read: its metric, parameters and levels",
		Long: `Show how a dataset is read: its metric, parameters and levels.

DATA is a file or a stored dataset's name.`,
		Example: "  harnessctl describe results.csv --metric seconds --where machine=blade",
		Args:    cobra.ExactArgs(1),
	}
	data := addDataFlags(cmd, daemon)
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		reading, spellings, err := data.loadOne(cmd, args[0])
		if err != nil {
			return err
		}
		return writeDescription(cmd.OutOrStdout(), *format, reading, spellings)
	}
	return cmd
}

func writeDescription(w io.Writer, format output.Format, reading table.Reading, spellings dataset.Spellings) error {
	data := reading.Dataset
	space := dataset.SpaceOf(data.Params, data.Configs())
	var mean *float64
	var meanCell output.Cell
	if reading.Rows > 0 {
		mean, meanCell = &reading.Mean, output.Measured(reading.Mean)
	}
	if format == output.JSON {
		return output.WriteJSON(w, struct {
			Metric         string        `json:"metric"`
			Rows           int           `json:"rows"`
			Skipped        int           `json:"skipped"`
			Configurations int           `json:"configurations"`
			Mean           *float64      `json:"mean"`
			Parameters     dataset.Space `json:"parameters"`
		}{data.Metric, reading.Rows, reading.Skipped, len(data.Samples), mean, space})
	}
	summary := output.NewRows(w, format, "metric", "rows", "skipped", "configurations", "mean")
	summary.Add(output.Text(data.Metric), output.Count(reading.Rows), output.Count(reading.Skipped), output.Count(len(data.Samples)), meanCell)
	if err := summary.Close(); err != nil || format == output.CSV || len(space) == 0 {
		return err
	}
	fmt.Fprintln(w)
	params := output.NewRows(w, format, "parameter", "kind", "count", "levels")
	for _, p := range space {
		params.Add(output.Text(p.Name), output.Text(kindOf(p)), output.Count(len(p.Levels)), output.Text(abridge(p, spellings)))
	}
	return params.Close()
}

func kindOf(p dataset.Parameter) string {
	switch {
	case len(p.Levels) == 0:
		return ""
	case p.Categorical():
		return "categorical"
	case p.Levels[0].Kind() == dataset.Boolean:
		return "boolean"
	default:
		return "numeric"
	}
}

func abridge(p dataset.Parameter, spellings dataset.Spellings) string {
	const shown = 12
	var names []string
	for i, level := range p.Levels {
		if i < shown-1 || i == len(p.Levels)-1 {
			names = append(names, spellings.Level(p.Name, level))
		} else if i == shown-1 {
			names = append(names, "...")
		}
	}
	return strings.Join(names, ", ")
}
