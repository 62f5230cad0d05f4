package analyze

import (
	"io"
	"slices"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/table"
)

// Benchmark is Go's benchmark format, which benchstat reads.
const Benchmark output.Format = "benchstat"

// marking says which of two columns end each row. Each is there only if some row needs it.
type marking struct {
	unsteady, borrowed bool
	spellings          dataset.Spellings
}

func anyUnsteady(options []modeling.Option) bool {
	return slices.ContainsFunc(options, func(o modeling.Option) bool { return o.Unsteady > 0 })
}

func (m marking) header(names []string) []string {
	if m.unsteady {
		names = append(names, table.UnsteadyColumn)
	}
	if m.borrowed {
		names = append(names, table.BorrowedColumn)
	}
	return names
}

// row takes the unsteady runs that a value rests on, and the configuration that it was borrowed from, if any.
func (m marking) row(cells []output.Cell, unsteady int, lender dataset.Config) []output.Cell {
	if m.unsteady {
		cells = append(cells, output.Count(unsteady))
	}
	switch {
	case lender != nil:
		return append(cells, output.Text(lender.String()).ShownAs(m.spellings.Config(lender)))
	case m.borrowed:
		return append(cells, output.Cell{})
	}
	return cells
}

// WriteDataset prints a dataset. Its CSV and JSON read back as its measured
// samples. Benchmark lines cannot mark a borrowed value, so they leave it out.
func WriteDataset(w io.Writer, format output.Format, data dataset.Dataset, spellings dataset.Spellings) error {
	switch format {
	case output.JSON:
		data.Samples = append([]dataset.Sample{}, data.Samples...) // No samples are [], not null.
		return output.WriteJSON(w, data)
	case Benchmark:
		for _, sample := range data.Measured().Samples {
			if err := table.WriteBenchmark(w, data.Name, data.Params, sample.Config, data.Metric, sample.Mean); err != nil {
				return err
			}
		}
		return nil
	default:
		marks := marking{
			unsteady:  slices.ContainsFunc(data.Samples, func(s dataset.Sample) bool { return s.Unsteady > 0 }),
			borrowed:  len(data.Measured().Samples) < len(data.Samples),
			spellings: spellings,
		}
		rows := output.NewRows(w, format, marks.header(header(data.Params, data.Metric, "ci95", "runs"))...)
		for _, sample := range data.Samples {
			var ci95, runs output.Cell
			if sample.StdErr > 0 || sample.Runs > 1 {
				ci95 = output.Measured(sample.CI95())
			}
			if sample.Runs > 0 {
				runs = output.Count(sample.Runs)
			}
			cells := append(output.Levels(data.Params, sample.Config, spellings), output.Measured(sample.Mean), ci95, runs)
			rows.Add(marks.row(cells, sample.Unsteady, sample.BorrowedFrom)...)
		}
		for _, config := range data.Saturated {
			cells := append(output.Levels(data.Params, config, spellings), output.Text(table.Saturated), output.Cell{}, output.Cell{})
			rows.Add(marks.row(cells, 0, nil)...)
		}
		return rows.Close()
	}
}
