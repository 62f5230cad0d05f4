package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"harness/internal/cause"
	"harness/internal/dataset"
)

// statusColumn returns the column that says which runs were accepted, if any.
// A column of that name with other words in it is someone else's.
func (t *Table) statusColumn() *column {
	c := t.lookup("status")
	if c == nil || c.values != nil || c.has(func(cell string) bool {
		return !isAccepted(cell) && !slices.Contains([]string{"outlier", "unsteady", Saturated, "invalid", failed, "error", "timeout", ""}, strings.ToLower(cell))
	}) || len(t.lines) > 0 && !c.varies() && c.cell(0) == "" {
		return nil
	}
	return c
}

func isAccepted(status string) bool {
	return slices.Contains([]string{"accepted", "ok", "success"}, strings.ToLower(status))
}

// borrowed returns a test of whether a row's value was borrowed.
func (t *Table) borrowed() func(row int) bool {
	c := t.lookup(BorrowedColumn)
	return func(row int) bool {
		return t.samples != nil && t.samples[row].BorrowedFrom != nil || c != nil && !isMissing(c.cell(row))
	}
}

// splitSaturated sets apart the rows of configurations, or of runs, that did not keep up.
func (r *reader) splitSaturated(metric *column, selected []int) (saturated, rest []int) {
	for _, row := range selected {
		if status := r.status(); metric.cell(row) == Saturated || status != nil && status.cell(row) == Saturated {
			saturated = append(saturated, row)
		} else {
			rest = append(rest, row)
		}
	}
	return saturated, rest
}

// measured returns the rows whose metric counts, and warns of the others.
func (r *reader) measured(metric *column, selected []int) []int {
	var rows, rejected, borrowed, missing, totals []int
	isBorrowed := r.borrowed()
	for _, row := range selected {
		switch status := r.status(); {
		case status != nil && !isAccepted(status.cell(row)):
			rejected = append(rejected, row)
		case isBorrowed(row):
			borrowed = append(borrowed, row)
		case isMissing(metric.cell(row)):
			missing = append(missing, row)
		case r.isTotal(row):
			totals = append(totals, row)
		default:
			rows = append(rows, row)
		}
	}
	report := func(skipped []int, reason string) {
		if len(skipped) == 1 {
			r.warn(fmt.Errorf("skipped 1 row %s, on line %d", reason, r.lines[skipped[0]]))
		} else if len(skipped) > 1 {
			r.warn(fmt.Errorf("skipped %d rows %s, the first on line %d", len(skipped), reason, r.lines[skipped[0]]))
		}
	}
	report(rejected, "with a status other than accepted")
	report(borrowed, "with a borrowed value")
	report(missing, fmt.Sprintf("with no value of %q", metric.name))
	report(totals, "of totals")
	return rows
}

// isTotal recognises the rows that a spreadsheet's user adds below the data. A
// word such as "sum" may also be a category, so it needs a second sign.
func (r *reader) isTotal(row int) bool {
	const footerRows = 4
	if r.samples != nil || r.layout != nil || row == 0 || row < len(r.lines)-footerRows {
		return false
	}
	labels := r.columns[0]
	word := strings.TrimSuffix(dataset.Fold(labels.cell(row)), ":")
	if !slices.Contains([]string{"total", "totals", "grand_total", "sum", "average", "mean"}, word) || labels.first(is(labels.cell(row))) < row {
		return false
	}
	emptied := slices.ContainsFunc(r.columns, func(c *column) bool { return c.cell(row) == "" && c.cell(0) != "" })
	return r.printedMetric() < 0 && (emptied || isNumber(labels.cell(0)) || strings.Contains(word, "total"))
}

// measurer returns a function that reads a row as a sample, without its configuration.
func (r *reader) measurer(metric *column, params []*column, rows []int) func(row int) (dataset.Sample, error) {
	var ci95, runs, low, high *column
	if metric == r.predicted() {
		low, high = r.lookup("low"), r.lookup("high")
	} else if own := r.lookup(metric.name + IntervalSuffix); own != nil && r.printedMetric() >= 0 {
		ci95, runs = own, r.lookup("runs")
	} else if r.describesMetric(metric, params) {
		ci95, runs = r.lookup("ci95"), r.lookup("runs")
	}
	var unsteadyCounts, steady *column
	if c := r.lookup(UnsteadyColumn); c != metric && !slices.Contains(params, c) {
		unsteadyCounts = c
	}
	if c := r.lookup("steady"); r.printedMetric() >= 0 && !slices.Contains(params, c) {
		steady = c
	}
	spread := r.spreadOf(metric, params, rows)
	return func(row int) (dataset.Sample, error) {
		if r.samples != nil {
			return r.samples[row], nil
		}
		var numbers [5]float64
		for j, c := range []*column{metric, ci95, runs, low, high} {
			if c == nil || slices.Contains(params, c) || j > 0 && c == metric {
				continue
			}
			var err error
			in := metric
			if c == runs {
				in = c
			}
			if numbers[j], err = r.measurementIn(in, c, row); err != nil {
				return dataset.Sample{}, err
			}
		}
		mean, halfWidth, count, width90 := numbers[0], numbers[1], numbers[2], numbers[4]-numbers[3]
		if halfWidth < 0 || count < 0 || count != math.Trunc(count) || count > math.MaxInt32 {
			return dataset.Sample{}, cause.New(cause.BadSummary, "line %d: ci95 is a half-width and runs is a count", r.lines[row])
		}
		if halfWidth > 0 && ci95 != nil && strings.HasSuffix(ci95.cell(row), "%") && !strings.HasSuffix(metric.cell(row), "%") {
			halfWidth *= math.Abs(mean)
		}
		unsteady, err := r.unsteadyRuns(unsteadyCounts, steady, row)
		if err != nil {
			return dataset.Sample{}, err
		}
		sample := dataset.Sample{Mean: mean, Runs: int(count), Unsteady: unsteady}
		stdErr, counted, err := spread(row)
		switch {
		case halfWidth > 0:
			sample.StdErr = halfWidth / dataset.Critical95(int(count))
		case width90 > 0:
			sample.StdErr = width90 / 2 / distuv.UnitNormal.Quantile(0.95)
		case stdErr > 0:
			sample.StdErr, sample.Runs = stdErr, int(min(counted, math.MaxInt32))
		case count == 0:
			sample.Runs = 1
		}
		return sample, err
	}
}

// unsteadyRuns reads a sample's count, or the verdict on a single run as export --runs prints it.
func (r *reader) unsteadyRuns(counts, steady *column, row int) (int, error) {
	if counts == nil {
		if steady != nil && strings.EqualFold(steady.cell(row), "false") {
			return 1, nil
		}
		return 0, nil
	}
	count, err := r.measurement(counts, row)
	if err == nil && (count < 0 || count != math.Trunc(count) || count > math.MaxInt32) {
		err = cause.New(cause.BadCount, "line %d: %s is a count", r.lines[row], UnsteadyColumn)
	}
	return int(count), err
}

// describesMetric reports false if ci95 follows another measurement, whose interval it then is.
func (r *reader) describesMetric(metric *column, params []*column) bool {
	at := slices.Index(r.columns, r.lookup("ci95"))
	if at < 1 || r.columns[at-1] == metric || at+1 < len(r.columns) && r.columns[at+1] == metric && !isMetricName(r.columns[at-1].name) {
		return true
	}
	before := r.columns[at-1]
	return slices.Contains(params, before) || isSummaryName(before.name) || isLabelName(before.name)
}

// measurement reads a cell that has to be a number, or 0 if it is missing.
func (r *reader) measurement(c *column, row int) (float64, error) { return r.measurementIn(c, c, row) }

// measurementIn gives a time or a rate in the unit of a metric.
func (r *reader) measurementIn(metric, c *column, row int) (float64, error) {
	cell := c.cell(row)
	if isMissing(cell) {
		return 0, nil
	}
	number, ok, err := r.converted(metric, c, row)
	switch {
	case err != nil:
		return 0, err
	case !ok:
		return 0, cause.New(cause.BadMeasurement, "line %d: %.60q in column %q is not a number",
			r.lines[row], cell, c.name)
	case math.Abs(number) > dataset.MaxMagnitude:
		return 0, fmt.Errorf("line %d: %.60q in column %q is above the limit of %g; correct or empty the cell", r.lines[row], cell, c.name, dataset.MaxMagnitude)
	}
	return number, nil
}
