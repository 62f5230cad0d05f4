package table

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"harness/internal/quantity"
)

func isBenchmarkDotNet(t *Table) bool {
	names := t.Columns()
	mean := slices.Index(names, "Mean")
	isTime := func(cell string) bool {
		n, _ := quantity.ParseNumeral(cell)
		return unitOf(n.Unit).kind == timeUnit
	}
	return mean > 0 && slices.Contains(names[:mean], "Method") && slices.Contains(names[mean:], "Error") && t.columns[mean].has(isTime)
}

// fromBenchmarkDotNet takes the columns before the mean for parameters, but for the settings of a job that do not vary.
func fromBenchmarkDotNet(t *Table) *Table {
	names := t.Columns()
	mean := slices.Index(names, "Mean")
	t.layout = &layout{params: slices.Clone(t.columns[:mean]), metric: t.columns[mean], alias: "Mean", spread: dotNetSpread}
	t.columns[mean].name = "seconds"
	// A CSV report has every setting, in a run of columns that ends with this one.
	if job, last := slices.Index(names, "Job"), slices.Index(names, "WarmupCount"); job >= 0 {
		t.layout.leaveOutConstant(names[job : max(job, last)+1]...)
		// A job is only a name for its settings.
		if slices.ContainsFunc(t.columns[job+1:max(job, last)+1], (*column).varies) {
			t.layout.params = slices.DeleteFunc(t.layout.params, func(c *column) bool { return c.name == "Job" })
		}
	}
	return t
}

// dotNetSpread finds the count of iterations, which the report leaves out, from its error beside its deviation.
func dotNetSpread(r *reader, metric *column, row int) (stdErr, runs float64, err error) {
	if metric != r.layout.metric || !r.Has("StdDev") {
		return 0, 0, nil
	}
	halfWidth, halfErr := r.measurementIn(metric, r.lookup("Error"), row)
	deviation, err := r.measurementIn(metric, r.lookup("StdDev"), row)
	if err := cmp.Or(err, halfErr); err != nil || halfWidth <= 0 || deviation <= 0 {
		return 0, 0, err
	}
	const most = 1000
	width := func(runs float64) float64 { return critical999(runs) * deviation / math.Sqrt(runs) }
	runs = 2 + float64(sort.Search(most, func(i int) bool { return width(2.5+float64(i)) <= halfWidth }))
	return halfWidth / critical999(runs), runs, nil
}
