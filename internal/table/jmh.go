package table

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"gonum.org/v1/gonum/stat/distuv"
)

// isJMH allows for the error's column being named with the user's decimal mark.
func isJMH(t *Table) bool {
	return slices.ContainsFunc([]string{"Score Error (99.9%)", "Score Error (99,9%)"}, func(scoreError string) bool {
		return t.startsWith("Benchmark", "Mode", "Threads", "Samples", "Score", scoreError, "Unit")
	})
}

// critical999 is Student's two-sided 99.9% point, which JMH and BenchmarkDotNet use.
func critical999(runs float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: runs - 1}.Quantile(0.9995)
}

// jmhResults has a column for times and one for rates, each in the unit of its first score.
type jmhResults struct {
	*builder
	units []string
}

type jmhScore struct{ score, error, samples, unit string }

func (j *jmhResults) add(line int, params []field, s jmhScore) error {
	at := slices.IndexFunc(j.units, func(unit string) bool { return strings.HasSuffix(unit, "/op") == strings.HasSuffix(s.unit, "/op") })
	if at < 0 {
		at, j.units = len(j.units), append(j.units, s.unit)
	}
	name := j.units[at]
	withUnit := func(number string) string {
		if isMissing(number) {
			return ""
		}
		return number + " " + s.unit
	}
	return j.builder.add(line, params, []field{{name, withUnit(s.score)}, {name + " error", withUnit(s.error)}, {"samples", s.samples}})
}

func (j *jmhResults) finish() (*Table, error) {
	t, err := j.laidOut("JMH", j.units...)
	if err != nil {
		return nil, err
	}
	t.layout.alias("Score", "Param: ")
	intervals, samples := t.spreadColumns(" error"), t.lookup("samples")
	t.layout.leaveOutConstant("mode", "threads")
	t.layout.spread = func(r *reader, metric *column, row int) (stdErr, runs float64, err error) {
		interval := intervals[metric]
		if interval == nil {
			return 0, 0, nil
		}
		halfWidth, halfErr := r.measurementIn(metric, interval, row)
		runs, err = r.measurement(samples, row)
		if runs > 1 {
			stdErr = halfWidth / critical999(runs)
		}
		return stdErr, runs, cmp.Or(err, halfErr)
	}
	return t, nil
}

func fromJMH(file *Table) (*Table, error) {
	j := jmhResults{builder: newBuilderFrom(file)}
	for row, line := range file.lines {
		cell := func(i int) string { return file.columns[i].cell(row) }
		// A profiler's figures and a mode's percentiles are named after their benchmark and a colon.
		if strings.Contains(cell(0), ":") {
			continue
		}
		params := []field{{"benchmark", cell(0)}, {"mode", cell(1)}, {"threads", cell(2)}}
		for _, c := range file.columns[7:] {
			params = append(params, field{strings.TrimPrefix(c.name, "Param: "), c.cell(row)})
		}
		if err := j.add(line, params, jmhScore{score: cell(4), error: cell(5), samples: cell(3), unit: cell(6)}); err != nil {
			return nil, err
		}
	}
	return j.finish()
}

// parseJMHJSON has a row for each iteration, where the file keeps them.
func parseJMHJSON(text string) (*Table, error) {
	j := jmhResults{builder: newBuilder()}
	err := eachDocument(text, func(line int, result gjson.Result) error {
		var params []field
		for _, name := range []string{"benchmark", "mode", "threads"} {
			params = append(params, field{name, cellOf(result.Get(name))})
		}
		params = append(params, fieldsOf("", result.Get("params"))...)
		metric := result.Get("primaryMetric")
		unit := metric.Get("scoreUnit").String()
		iterations, err := listOf(metric.Get("rawData|@flatten"))
		if err != nil {
			return err
		}
		if len(iterations) == 0 {
			// The sampling mode keeps histograms, each value with its count.
			var samples int64
			metric.Get("rawDataHistogram|@flatten|@flatten").ForEach(func(_, counted gjson.Result) bool {
				samples += counted.Get("1").Int()
				return true
			})
			samples = cmp.Or(samples, max(result.Get("forks").Int(), 1)*result.Get("measurementIterations").Int())
			return j.add(line, params, jmhScore{cellOf(metric.Get("score")), cellOf(metric.Get("scoreError")), strconv.FormatInt(samples, 10), unit})
		}
		for _, score := range iterations {
			if err := j.add(line, params, jmhScore{score: cellOf(score), unit: unit}); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return j.finish()
}
