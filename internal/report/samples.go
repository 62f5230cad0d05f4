package report

import (
	"slices"

	"harness/internal/modeling"
	"harness/internal/report/chart"
)

const unsteadyColumn = "unsteady runs"

// unsteady is the count of unsteady runs that the cell's value rests on, or empty for none.
func (c *cell) unsteady() string {
	if c.known.Unsteady == 0 {
		return ""
	}
	return whole(c.known.Unsteady)
}

func (s *surface) samples() *section {
	sampled := s.where(func(c *cell) bool { return c.basis != modeling.Predicted && c.basis != modeling.Unknown })
	if len(sampled) == 0 {
		return nil
	}
	out := &section{ID: "numbers", Title: "Numbers", Lead: "The values behind the charts. A sample is the mean of a configuration's accepted runs."}
	t := s.configTable("Samples", len(sampled), append(numbers(s.Target.Metric, "± at 95%", "runs", unsteadyColumn), column{Name: "bottleneck"}, column{Name: "basis"})...)
	for _, c := range sampled {
		var value, ci, runs string
		origin := string(c.basis)
		if c.hasValue() {
			value = c.spell(c.value)
		}
		if c.basis == modeling.Borrowed {
			origin += " from " + s.describe(s.axes.Names(), c.sample.BorrowedFrom)
		} else if c.sample.StdErr > 0 {
			ci = chart.Number(c.sample.CI95())
		}
		if c.basis == modeling.Measured && c.sample.Runs > 0 {
			runs = whole(c.sample.Runs)
		}
		t.add(s.configRow(c, value, ci, runs, c.unsteady(), lookOf(c.bottleneck()).meaning, origin))
	}
	out.Tables = append(out.Tables, withoutEmptyColumns(t))
	if cells := s.where(func(c *cell) bool { return c.basis == modeling.Predicted }); len(cells) > 0 {
		t := s.configTable("Predictions", len(cells), numbers(s.Target.Metric, "90% low", "90% high")...)
		for _, c := range cells {
			t.add(s.configRow(c, c.spell(c.value), c.spell(c.known.Low), c.spell(c.known.High)))
		}
		out.Tables = append(out.Tables, t)
	}
	return out
}

// configTable starts a table with a column for each parameter. A long one is folded.
func (s *surface) configTable(title string, rows int, more ...column) table {
	t := table{Title: title + " (" + whole(rows) + ")", Folded: rows > 16}
	for _, name := range s.axes.Names() {
		t.Columns = append(t.Columns, numbers(withUnit(name))...)
	}
	t.Columns = append(t.Columns, more...)
	return t
}

func (s *surface) configRow(c *cell, more ...string) row {
	var cells []string
	for _, name := range s.axes.Names() {
		cells = append(cells, s.spellings.Level(name, c.config[name]))
	}
	return row{Cells: append(cells, more...)}
}

func withoutEmptyColumns(t table) table {
	for i := len(t.Columns) - 1; i >= 0; i-- {
		if !slices.ContainsFunc(t.Rows, func(r row) bool { return r.Cells[i] != "" }) {
			t.Columns = slices.Delete(t.Columns, i, i+1)
			for r := range t.Rows {
				t.Rows[r].Cells = slices.Delete(t.Rows[r].Cells, i, i+1)
			}
		}
	}
	return t
}
