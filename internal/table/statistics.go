package table

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"harness/internal/cause"
	"harness/internal/dataset"
	"harness/internal/quantity"
)

// A statistic is what a word in a column's name says of it.
type statistic string

const (
	noStatistic statistic = ""
	meanValue   statistic = "mean"
	quantile    statistic = "quantile"
	least       statistic = "min"
	greatest    statistic = "max"
	deviation   statistic = "deviation"
	meanError   statistic = "standard error"
	// otherSpread gives no standard error, as with an error whose confidence is not stated.
	otherSpread statistic = "spread"
	runCount    statistic = "count"
)

var (
	nameWord     = regexp.MustCompile(`[\pL\d]+(\.\d+)?`)
	timeOfDay    = regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d`)
	quantileWord = regexp.MustCompile(`^(p\d\d+(\.\d+)?|q[13]|\d\dth|median|percentile)$`)
)

func statisticIn(word string) statistic {
	switch word {
	case "mean", "avg", "average":
		return meanValue
	case "min", "minimum":
		return least
	case "max", "maximum":
		return greatest
	case "stddev", "stdev", "std", "sd":
		return deviation
	case "stderr", "sem", "se":
		return meanError
	case "variance", "var", "cv", "iqr", "mad", "error", "err", "ci":
		return otherSpread
	case "count", "n", "samples":
		return runCount
	}
	if quantileWord.MatchString(word) {
		return quantile
	}
	return noStatistic
}

// splitName parts latency_p95_ms into its statistic and what that is of, latency_ms.
func splitName(name string) (of string, s statistic) {
	joined := strings.NewReplacer("std_dev", "stddev", "std_err", "stderr", "standard_deviation", "stddev", "standard_error", "stderr")
	words := slices.DeleteFunc(nameWord.FindAllString(joined.Replace(dataset.Fold(name)), -1), func(word string) bool {
		found := statisticIn(word)
		s = cmp.Or(s, found)
		return found != noStatistic
	})
	return strings.Join(words, "_"), s
}

// isNumbered is true of p25 or q3 among columns that are only counted off, as p4 or q4 shows.
func isNumbered(c *column, columns []*column) bool {
	letter := strings.TrimRight(dataset.Fold(c.name), "0123456789")
	return len(letter) == 1 && slices.ContainsFunc(columns, func(other *column) bool { return dataset.Fold(other.name) == letter+"4" })
}

// summaries is the columns that summarise a metric, with what each is.
func (r *reader) summaries(metric *column, rows []int) map[*column]statistic {
	found := map[*column]statistic{}
	if metric == nil {
		return found
	}
	subject, _ := splitName(metric.name)
	for i, c := range r.columns {
		of, s := splitName(c.name)
		// A name may be a statistic and a unit alone, as in p95_ms.
		bare := of == "" || unitOf(of).kind != noUnit && of != subject
		switch {
		case c == metric || s == noStatistic || of != subject && !bare || isNumbered(c, r.columns):
		case s == least || s == greatest:
			// A setting may have such a name, and need not bound the metric.
			if r.bounds(c, metric, s, rows) {
				found[c] = s
			}
		case s == runCount && bare:
			// A size may have such a name, and then comes before the results.
			if i > 0 && found[r.columns[i-1]] != noStatistic {
				found[c] = s
			}
		case s != otherSpread || !bare || i > slices.Index(r.columns, metric):
			found[c] = s
		}
	}
	return found
}

func (r *reader) bounds(c, metric *column, s statistic, rows []int) bool {
	return !slices.ContainsFunc(rows[:min(len(rows), headRows)], func(row int) bool {
		bound, boundErr := r.measurementIn(metric, c, row)
		value, err := r.measurement(metric, row)
		return cmp.Or(err, boundErr) != nil || !isMissing(c.cell(row)) && (s == least && bound > value || s == greatest && bound < value)
	})
}

// withoutResults drops times of day, and the statistics of other measurements, unless the rows cannot be told apart without them.
func withoutResults(candidates []*column, rows []int) []*column {
	statistics := map[string][]statistic{}
	for _, c := range candidates {
		if of, s := splitName(c.name); s != noStatistic && s != runCount && !isNumbered(c, candidates) {
			statistics[of] = append(statistics[of], s)
		}
	}
	candidates = slices.DeleteFunc(candidates, func(c *column) bool {
		return len(rows) > 1 && !slices.ContainsFunc(rows, func(row int) bool { return !timeOfDay.MatchString(c.cell(row)) }) && 2*c.levels(rows) > len(rows) && len(candidates) > 1
	})
	rest := slices.DeleteFunc(slices.Clone(candidates), func(c *column) bool {
		of, s := splitName(c.name)
		return s != noStatistic && s != runCount && slices.ContainsFunc(statistics[of], func(s statistic) bool { return s == quantile || s == deviation || s == meanError })
	})
	if len(rest) < len(candidates) && len(rest) > 0 && countConfigs(rest, rows) == len(rows) {
		return rest
	}
	return candidates
}

// onlyMean is the one column whose name says that it is a mean or, of several, the one of a usual metric. It may be nil.
func (r *reader) onlyMean() *column {
	means := slices.DeleteFunc(slices.Clone(r.columns), func(c *column) bool {
		_, s := splitName(c.name)
		return s != meanValue || dataset.Index(r.Params, c.name) >= 0
	})
	if len(means) > 1 {
		means = slices.DeleteFunc(means, func(c *column) bool {
			of, _ := splitName(c.name)
			return !isMetricName(of)
		})
	}
	if len(means) != 1 {
		return nil
	}
	return means[0]
}

// isSpreadOf is false for text, such as a program's stderr, and for a bare name that follows another measurement.
func (r *reader) isSpreadOf(metric, c *column, summaries map[*column]statistic) bool {
	if c.has(func(cell string) bool { _, ok := quantity.ParseNumeral(cell); return !ok && !isMissing(cell) }) {
		return false
	}
	if of, _ := splitName(c.name); of != "" {
		return true
	}
	for _, before := range slices.Backward(r.columns[:slices.Index(r.columns, c)]) {
		if _, s := splitName(before.name); before == metric || summaries[before] == noStatistic && (s == meanValue || isMetricName(before.name)) {
			return before == metric
		}
	}
	return true
}

// A spreadReader gives a row's standard error and count of runs. Either is 0 where it is unknown.
type spreadReader func(row int) (stdErr, runs float64, err error)

// spreadOf takes a standard error, or a deviation with a count. Only a mean has one.
func (r *reader) spreadOf(metric *column, params []*column, rows []int) spreadReader {
	if r.layout != nil && r.layout.spread != nil {
		return func(row int) (float64, float64, error) { return r.layout.spread(r, metric, row) }
	}
	by := map[statistic]*column{runCount: r.lookup("runs")}
	if _, own := splitName(metric.name); r.layout == nil && (own == noStatistic || own == meanValue) {
		summaries := r.summaries(metric, rows)
		for _, c := range r.columns {
			// A bare name such as stderr is in the metric's unit.
			s, own := summaries[c], c.namedUnit()
			inUnit := own.kind == noUnit || own == metric.namedUnit()
			if s != noStatistic && by[s] == nil && !slices.Contains(params, c) && (s == runCount || inUnit && r.isSpreadOf(metric, c, summaries)) {
				by[s] = c
			}
		}
	}
	spread := cmp.Or(by[meanError], by[deviation])
	return func(row int) (stdErr, runs float64, err error) {
		if spread == nil || spread == by[deviation] && by[runCount] == nil {
			return 0, 0, nil
		}
		if by[runCount] != nil {
			runs, err = r.measurement(by[runCount], row)
		}
		stdErr, spreadErr := r.measurementIn(metric, spread, row)
		if strings.HasSuffix(spread.cell(row), "%") && !strings.HasSuffix(metric.cell(row), "%") {
			value, _ := r.measurement(metric, row) // It has been read already.
			stdErr *= math.Abs(value)
		}
		if spread == by[deviation] {
			stdErr *= min(runs, 1) / math.Sqrt(max(runs, 1))
		}
		if err == nil && (stdErr < 0 || runs < 0 || runs != math.Trunc(runs) || runs > math.MaxInt32) {
			err = cause.New(cause.BadCount, "line %d: %q cannot be negative, and a count is a whole number", r.lines[row], spread.name)
		}
		return stdErr, runs, cmp.Or(err, spreadErr)
	}
}
