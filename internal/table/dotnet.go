package table

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// dotNetName has a column's unit after it, where the report was asked for that in place of one in each cell.
var dotNetName = regexp.MustCompile(`^(.*?)(?: \[(\pL?s)\])?$`)

func dotNetNames(t *Table) []string {
	names := t.Columns()
	for i, name := range names {
		if parts := dotNetName.FindStringSubmatch(name); parts != nil {
			names[i] = parts[1]
		}
	}
	return names
}

func isBenchmarkDotNet(t *Table) bool {
	names := dotNetNames(t)
	mean := slices.Index(names, "Mean")
	return mean > 0 && slices.Contains(names[:mean], "Method") && slices.Contains(names[mean:], "Error") &&
		(t.columns[mean].name != "Mean" || t.columns[mean].has(hasUnit))
}

// fromBenchmarkDotNet takes the columns before the mean for parameters, but for the settings of a job that do not vary.
func fromBenchmarkDotNet(t *Table) *Table {
	names := dotNetNames(t)
	mean := slices.Index(names, "Mean")
	for i, c := range t.columns {
		unit := strings.Trim(strings.TrimPrefix(c.name, names[i]), " []")
		c.rewrite(func(cell string) string {
			switch {
			case i < mean && (cell == "?" || cell == ""):
				return absent
			case unit != "" && !isMissing(cell):
				return cell + " " + unit
			}
			return cell
		})
		c.name, c.alias = names[i], c.name
	}
	t.layout = &layout{params: slices.Clone(t.columns[:mean]), metric: t.columns[mean], spread: dotNetSpread(t.lookup("Error"), t.lookup("StdDev"))}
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
func dotNetSpread(halfWidths, deviations *column) toolSpread {
	return func(r *reader, metric *column, row int) (stdErr, runs float64, err error) {
		if metric != r.layout.metric || deviations == nil {
			return 0, 0, nil
		}
		halfWidth, halfErr := r.measurementIn(metric, halfWidths, row)
		deviation, err := r.measurementIn(metric, deviations, row)
		if err := cmp.Or(err, halfErr); err != nil || halfWidth <= 0 || deviation <= 0 {
			return 0, 0, err
		}
		const most = 1000
		width := func(runs float64) float64 { return critical999(runs) * deviation / math.Sqrt(runs) }
		runs = 2 + float64(sort.Search(most, func(i int) bool { return width(2.5+float64(i)) <= halfWidth }))
		return halfWidth / critical999(runs), runs, nil
	}
}
