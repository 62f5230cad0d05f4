package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"harness/internal/cause"
	"harness/internal/dataset"
)

// UnsteadyColumn follows the runs in a table where some value rests on unsteady ones, and counts them.
const UnsteadyColumn = "unsteady_runs"

// BorrowedColumn is the last column of a table in which some values were not
// measured. It names the configuration that each of those was taken from.
const BorrowedColumn = "borrowed_from"

// Saturated stands in place of the metric, or as a run's status, where the arrival rate was not kept up with.
const Saturated = "saturated"

// IntervalSuffix follows a metric's name in that of its ci95 column, where several metrics stand side by side.
const IntervalSuffix = "_ci95"

// isMetricName knows the names that people give to what they measured.
func isMetricName(name string) bool {
	return slices.Contains([]string{
		"tpmc", "seconds", "throughput", "latency", "perf", "performance", "runtime", "milliseconds", "tps", "qps", "iops",
	}, dataset.Fold(name))
}

// isSummaryName knows the columns that harnessctl prints beside a metric.
func isSummaryName(name string) bool {
	return slices.Contains([]string{"ci95", "runs", "cpu_used", "read_mibps", "write_mibps", UnsteadyColumn, BorrowedColumn}, dataset.Fold(name))
}

// isLabelName knows the columns that label a row or its spread, and set nothing.
func isLabelName(name string) bool {
	return slices.Contains([]string{
		"#", "id", "index", "row", "run", "run_id", "repeat", "repetition", "rep", "replicate", "trial",
		"date", "timestamp", "note", "notes", "comment", "comments", "remarks", "stddev", "stdev", "std", "stderr", "std_err",
	}, dataset.Fold(name))
}

// isResource knows the built-in parameters that have a unit. The others, such as iops, may name a metric.
func isResource(name string) bool { return dataset.UnitOf(name).Physical() }

// printedMetric returns the metric's position if the columns are laid out as
// harnessctl prints them, with the parameters before it, and otherwise -1.
func (t *Table) printedMetric() int {
	if t.separator == 0 {
		return len(t.columns) - 1
	}
	if t.layout != nil {
		return -1
	}
	names := t.Columns()
	for i := range names {
		names[i] = dataset.Fold(names[i])
	}
	for _, mark := range []string{BorrowedColumn, UnsteadyColumn} {
		if last := len(names) - 1; last > 0 && names[last] == mark {
			names = names[:last]
		}
	}
	// With no parameter before it, more of the layout has to match.
	if len(names) > 0 {
		after := names[1:min(len(names), 4)]
		if slices.Equal(after, []string{"ci95", "runs"}) || slices.Equal(after, []string{"status", "cpu_used", "read_mibps"}) {
			return 0
		}
	}
	for i := 1; i+2 < len(names); i++ {
		if names[i+1] == names[i]+IntervalSuffix && names[len(names)-1] == "runs" {
			return i
		}
		switch [2]string(names[i+1:]) {
		case [2]string{"status", "cpu_used"}:
			return i
		case [2]string{"ci95", "runs"}:
			if i+3 == len(names) && (isMetricName(names[i]) || !isResource(names[i])) {
				return i
			}
		case [2]string{"low", "high"}:
			if names[i] == "predicted" {
				return i
			}
		}
	}
	return -1
}

// predicted returns the column of predictions if the table is the output of predict.
func (t *Table) predicted() *column {
	if i := t.printedMetric(); i >= 0 && t.separator != 0 && dataset.Fold(t.columns[i+1].name) == "low" {
		return t.columns[i]
	}
	return nil
}

func (r *reader) chooseMetric(rows []int) (*column, error) {
	if r.Metric != "" {
		if !r.Has(r.Metric) && r.predicted() != nil {
			return r.predicted(), nil
		}
		return r.find(r.Metric)
	}
	if r.layout != nil {
		return r.layout.metric, nil
	}
	if i := r.printedMetric(); i >= 0 {
		return r.columns[i], nil
	}
	var candidates, named []*column
	levels := make(map[*column]int)
	for _, c := range r.columns {
		if isSummaryName(c.name) || isLabelName(c.name) || dataset.Index(r.Params, c.name) >= 0 {
			continue
		}
		if isMetricName(c.name) {
			named = append(named, c)
		}
		// Times before a number are more often a setting's levels.
		timed := len(candidates) > 0 && c == r.columns[len(r.columns)-1] && c.has(hasUnit)
		if timed || slices.ContainsFunc(rows[:min(len(rows), headRows)], func(row int) bool { return isNumber(c.cell(row)) }) {
			candidates, levels[c] = append(candidates, c), c.levels(rows)
		}
	}
	// A metric seldom repeats a value, and a parameter often does.
	slices.SortStableFunc(candidates, func(a, b *column) int { return cmp.Compare(levels[b], levels[a]) })
	switch {
	case len(named) == 1 && (levels[named[0]] == 0 || 2*levels[named[0]] > levels[candidates[0]]):
		return r.find(named[0].name)
	case len(named) == 1 && r.isConstantResult(named[0], levels, rows):
		return r.guess(named[0])
	case len(named) == 0 && len(candidates) > 0 && len(r.columns) > 1 && !isResource(candidates[0].name) &&
		(len(candidates) == 1 || levels[candidates[0]] >= 2*levels[candidates[1]] && 2*levels[candidates[0]] > len(rows)):
		return r.guess(candidates[0])
	case len(named) == 0 && r.onlyMean() != nil:
		return r.guess(r.onlyMean())
	case len(r.columns) == 1:
		return nil, errOneColumn
	default:
		return nil, cause.New(cause.UnclearMetric, "cannot tell which of the columns %s is the metric", dataset.List(r.Columns()))
	}
}

func (r *reader) guess(metric *column) (*column, error) {
	r.warn(cause.New(cause.GuessedMetric, "taking column %q as the metric", metric.name))
	return r.find(metric.name)
}

// isConstantResult is false where a later column has a value of its own in every row, as a constant such as seconds is then a setting.
func (r *reader) isConstantResult(c *column, levels map[*column]int, rows []int) bool {
	return levels[c] == 1 && !slices.ContainsFunc(r.columns[slices.Index(r.columns, c)+1:], func(later *column) bool {
		_, builtIn := dataset.LookUp(later.name)
		return levels[later] == len(rows) && !builtIn
	})
}

// chooseParams returns the parameters' columns, and the names to give them.
func (r *reader) chooseParams(metric *column, rows []int) ([]*column, []string, error) {
	candidates := r.candidates(metric, rows)
	names := r.Params
	if len(names) == 0 {
		chosen, err := r.inferParams(candidates, rows)
		if err != nil {
			return nil, nil, err
		}
		names = namesOf(chosen)
	}
	if len(names) > dataset.MaxParameters {
		return nil, nil, cause.New(cause.UnclearParameters, "%d columns (%s) are above the limit of %d parameters",
			len(names), dataset.List(names), dataset.MaxParameters)
	}
	params := make([]*column, len(names))
	for i, name := range names {
		c, err := r.find(name)
		switch {
		case err != nil:
			return nil, nil, err
		case c == metric:
			return nil, nil, cause.New(cause.MetricAmongParameters, "column %q cannot be both the metric and a parameter", c.name)
		case slices.Contains(params, c):
			return nil, nil, fmt.Errorf("column %q is named twice among the parameters; name it once", c.name)
		}
		params[i] = c
	}
	if metric != nil {
		if err := r.checkLeftOut(candidates, params, metric, rows); err != nil {
			return nil, nil, err
		}
	}
	// A command with no space has only its metric.
	if len(params) == 0 && r.printedMetric() != 0 && r.layout == nil {
		return nil, nil, cause.New(cause.UnclearParameters, "none of the columns %s is a parameter", dataset.List(r.Columns()))
	}
	return params, names, nil
}

// candidates lists the columns that could be parameters.
func (r *reader) candidates(metric *column, rows []int) []*column {
	if i := r.printedMetric(); i >= 0 && !slices.Contains(r.columns[:i], metric) {
		return r.columns[:i]
	}
	if r.layout != nil {
		return r.layout.paramsOf(rows)
	}
	var candidates, doubtful []*column
	summaries := r.summaries(metric, rows)
	for _, c := range r.columns {
		switch {
		case c == metric || c == r.status() || isSummaryName(c.name) || isLabelName(c.name) || dataset.Index(r.OtherMetrics, c.name) >= 0:
		case summaries[c] != noStatistic || isMostlyEmpty(c, rows):
			doubtful = append(doubtful, c)
		default:
			candidates = append(candidates, c)
		}
	}
	if metric == nil {
		return candidates
	}
	if r.samples == nil {
		candidates = withoutResults(candidates, rows)
	}
	settings := slices.DeleteFunc(doubtful, func(c *column) bool { return !r.actsAsSetting(c, metric, candidates, rows) })
	return slices.DeleteFunc(slices.Clone(r.columns), func(c *column) bool { return !slices.Contains(candidates, c) && !slices.Contains(settings, c) })
}

func isMostlyEmpty(c *column, rows []int) bool {
	empty := 0
	for _, row := range rows {
		if c.cell(row) == "" {
			empty++
		}
	}
	return 2*empty > len(rows)
}

// actsAsSetting is for a column that looks like no parameter, such as max_tps beside tps, or one with merged cells.
// It is one all the same if rows would be averaged without it, and it stands or repeats its levels as a parameter does.
func (r *reader) actsAsSetting(c, metric *column, params []*column, rows []int) bool {
	levels, before := c.levels(rows), slices.Index(r.columns, c) < slices.Index(r.columns, metric)
	if levels < 2 || 2*levels > len(rows) && len(params) > 0 {
		return false
	}
	without, with := countConfigs(params, rows), countConfigs(append(slices.Clip(params), c), rows)
	if isMostlyEmpty(c, rows) {
		return with > without && before && levels > 2 && c.cell(rows[0]) != ""
	}
	return with > without && (before || without > 1 && with == without*levels)
}

// inferParams sets aside the candidates that have a new value in nearly every
// row, as a second metric or a serial number has.
func (r *reader) inferParams(candidates []*column, rows []int) ([]*column, error) {
	const enoughRows = 20
	var params, doubtful []*column
	grid := 1.0
	for _, c := range candidates {
		levels := c.levels(rows)
		switch {
		case r.Shared != nil && dataset.Index(r.Shared, c.name) < 0:
		case levels == 1 && len(candidates) > dataset.MaxParameters:
		case r.printedMetric() < 0 && r.layout == nil && !isResource(c.name) && len(rows) >= enoughRows && 2*levels > len(rows):
			doubtful = append(doubtful, c)
		default:
			params, grid = append(params, c), grid*float64(levels)
		}
	}
	switch {
	case len(doubtful) == 0:
		return params, nil
	case len(doubtful) == 1 && grid == 1:
		return append(params, doubtful...), nil
	case grid <= 2*float64(len(rows)) && countConfigs(params, rows) == len(rows):
		// The others already fill a grid once, which leaves these nothing to vary.
		return params, nil
	default:
		certain := strings.Join(namesOf(params[:min(len(params), dataset.MaxParameters)]), ",")
		return nil, cause.New(cause.DoubtfulParameter, "cannot tell whether %s is a parameter, as most rows have a value of their own there",
			dataset.List(namesOf(doubtful[:1]))).About(cmp.Or(certain, "A,B"))
	}
}

// checkLeftOut makes sure that leaving a column out does not silently pass
// different configurations off as repeats.
func (r *reader) checkLeftOut(candidates, params []*column, metric *column, rows []int) error {
	if !slices.ContainsFunc(candidates, func(c *column) bool { return !slices.Contains(params, c) }) {
		return nil
	}
	configs := countConfigs(params, rows)
	var ignored []string
	for _, c := range candidates {
		if slices.Contains(params, c) {
			continue
		}
		levels := c.levels(rows)
		if levels <= 1 {
			continue
		}
		unshared := r.Shared != nil && dataset.Index(r.Shared, c.name) < 0
		repeatsLevels := levels < len(rows) && (unshared || 2*levels <= len(rows))
		separates := repeatsLevels && configs < len(rows) && countConfigs(append(slices.Clip(params), c), rows) > configs
		// A few samples seldom differ in one parameter alone, so its place counts too.
		amongParams := repeatsLevels && len(candidates) <= 2*len(params) && slices.Index(r.columns, c) < slices.Index(r.columns, metric)
		switch {
		case unshared && (separates || amongParams || isResource(c.name)):
			return cause.New(cause.UnsharedColumn, "column %q looks like a parameter, but the data that it is compared with has only %s",
				c.name, dataset.List(r.Shared)).About(c.name)
		case separates:
			r.warn(cause.New(cause.AveragedColumn, "rows that differ in column %q are averaged as repeats", c.name))
			return nil
		case len(r.Params) == 0 || unshared:
			ignored = append(ignored, c.name)
		}
	}
	if len(ignored) > 0 {
		r.warn(cause.New(cause.IgnoredColumns, "not taken as parameters: %s", dataset.List(ignored)))
	}
	return nil
}

func countConfigs(params []*column, rows []int) int {
	seen := make(map[string]bool)
	for _, row := range rows {
		seen[rowKey(params, row)] = true
	}
	return len(seen)
}

// rowKey joins cells with NUL, which no file's text holds.
func rowKey(params []*column, row int) string {
	var key strings.Builder
	for _, c := range params {
		key.WriteString(c.cell(row))
		key.WriteByte(0)
	}
	return key.String()
}
