package analyze

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling/compare"
	"harness/internal/record"
)

func writeComparison(cmd *cobra.Command, format output.Format, result compare.Result, spellings dataset.Spellings) error {
	w := cmd.OutOrStdout()
	// A pull request shows only the output, so markdown carries its own warnings.
	if format != output.Markdown {
		defer output.Warn(cmd, result.Warnings...)
	}
	switch format {
	case output.JSON:
		return output.WriteJSON(w, result)
	case output.CSV:
		return writeComparisonCSV(w, result)
	default:
	}
	for _, c := range result.All() {
		output.Paragraph(w, format, c.String()+"\n"+explainVerdict(c))
		rows := output.NewRows(w, format, slices.Concat(c.Params, []string{c.A, c.B, "ratio", "low", "high", "verdict", "basis"})...)
		for _, row := range c.Rows {
			rows.Add(rowCells(c.Params, row, spellings)...)
		}
		if err := rows.Close(); err != nil {
			return err
		}
		fmt.Fprintln(w)
	}
	if format == output.Markdown {
		for _, warning := range result.Warnings {
			output.Paragraph(w, format, "Warning: "+warning+".")
		}
	}
	if len(result.Differences) == 0 {
		return nil
	}
	rows := output.NewRows(w, format, "what differs", result.A, result.B)
	for _, d := range result.Differences {
		rows.Add(output.Text(d.What), output.Text(d.A), output.Text(d.B))
	}
	return rows.Close()
}

func explainVerdict(c compare.Comparison) string {
	text := fmt.Sprintf("The interval is of 95%%, %s is better, and the threshold is %v.", c.Direction, c.Threshold)
	if c.Pairs > 0 {
		text += fmt.Sprintf(" It rests on %d rounds of pairs.", c.Pairs)
	}
	if len(c.Rows) > 1 {
		text += fmt.Sprintf(" Of %d configurations, %d are better and %d worse.", len(c.Rows), c.Count(record.Better), c.Count(record.Worse))
	}
	return text
}

func contrastCells(c record.Contrast) []output.Cell {
	cells := []output.Cell{output.Measured(c.Ratio), {}, {}, output.Text(string(c.Verdict))}
	if c.Low != nil {
		cells[1], cells[2] = output.Measured(*c.Low), output.Measured(*c.High)
	}
	return cells
}

func rowCells(params []string, row compare.Row, spellings dataset.Spellings) []output.Cell {
	basis := map[bool]string{false: "measured", true: "predicted"}[row.Predicted]
	return slices.Concat(output.Levels(params, row.Config, spellings), []output.Cell{output.Measured(row.A), output.Measured(row.B)},
		contrastCells(row.Contrast), []output.Cell{output.Text(basis)})
}

// writeComparisonCSV follows each comparison's rows with one for the whole, whose basis is overall.
func writeComparisonCSV(w io.Writer, result compare.Result) error {
	rows := output.NewRows(w, output.CSV, slices.Concat([]string{"compared"}, result.Params, []string{"a", "b", "ratio", "low", "high", "verdict", "basis"})...)
	for _, c := range result.All() {
		compared := []output.Cell{output.Text(c.B)}
		for _, row := range c.Rows {
			rows.Add(slices.Concat(compared, rowCells(c.Params, row, nil))...)
		}
		rows.Add(slices.Concat(compared, make([]output.Cell, len(c.Params)+2), contrastCells(c.Contrast), []output.Cell{output.Text("overall")})...)
	}
	return rows.Close()
}
