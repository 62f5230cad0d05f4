package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Google Benchmark writes these, which JSON does not have, for a counter without a value.
var googleNonNumber = regexp.MustCompile(`: -?(NaN|Infinity)\b`)

// googleParams reads a name such as BM_copy/64/threads:2.
func googleParams(name string) []field {
	parts := strings.Split(name, "/")
	params, position := []field{{"benchmark", parts[0]}}, 0
	for _, part := range parts[1:] {
		key, level, named := strings.Cut(part, ":")
		switch {
		case slices.Contains([]string{"min_time", "min_warmup_time", "iterations", "repeats", "real_time", "manual_time", "process_time"}, key):
		case named:
			params = append(params, field{key, level})
		default:
			position++
			params = append(params, field{fmt.Sprint("arg", position), part})
		}
	}
	return params
}

// parseGoogleBenchmark has a row for each repetition or, where the file has only their aggregates, for each mean.
func parseGoogleBenchmark(text string) (*Table, error) {
	b, metric, named := newBuilder(), "", map[string]string{}
	err := eachDocument(googleNonNumber.ReplaceAllString(text, ": null"), func(line int, document gjson.Result) error {
		results, err := listOf(document.Get("benchmarks"))
		if err != nil {
			return err
		}
		nameOf := func(result gjson.Result) string {
			return cmp.Or(result.Get("run_name").String(), result.Get("name").String())
		}
		repeated, deviations := map[string]bool{}, map[string]gjson.Result{}
		for _, result := range results {
			switch result.Get("aggregate_name").String() {
			case "":
				repeated[nameOf(result)] = true
			case "stddev":
				deviations[nameOf(result)] = result
			}
		}
		lineOf := linesIn(document, line)
		for _, result := range results {
			name, aggregate := nameOf(result), result.Get("aggregate_name").String()
			if aggregate != "" && (aggregate != "mean" || repeated[name]) {
				continue
			}
			unit := result.Get("time_unit").String()
			metric = cmp.Or(metric, "real_time_"+unit)
			rest := append(googleValues(result, unit, metric), statusField(!result.Get("error_occurred").Bool() && !result.Get("skipped").Bool()))
			if aggregate != "" {
				rest = append(rest, field{"repetitions", cellOf(result.Get("repetitions"))})
				for _, f := range googleValues(deviations[name], unit, metric) {
					rest = append(rest, field{f.name + " stddev", f.cell})
				}
			}
			// Two benchmarks may differ only in how they are timed.
			params := googleParams(name)
			key := fmt.Sprint(params)
			if named[key] = cmp.Or(named[key], name); named[key] != name {
				params[0].cell = name
			}
			if err := b.add(lineOf(result), params, rest); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	t, err := b.laidOut("Google Benchmark", metric)
	if err == nil {
		t.layout.metric.alias, t.layout.spread = "real_time", googleSpread(t)
	}
	return t, err
}

// googleValues is a result's times, under the unit of the metric's name, and its counters.
func googleValues(result gjson.Result, unit, metric string) (values []field) {
	labels := []string{"family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads", "iterations"}
	result.ForEach(func(key, value gjson.Result) bool {
		switch name := key.String(); {
		case value.Type != gjson.Number || slices.Contains(labels, name):
		case name == "real_time" || name == "cpu_time":
			values = append(values, field{name + strings.TrimPrefix(metric, "real_time"), value.Raw + " " + unit})
		default:
			values = append(values, field{name, value.Raw})
		}
		return true
	})
	return values
}

func googleSpread(t *Table) toolSpread {
	deviations, repetitions := t.spreadColumns(" stddev"), t.lookup("repetitions")
	return func(r *reader, metric *column, row int) (stdErr, runs float64, err error) {
		if deviations[metric] == nil || repetitions == nil {
			return 0, 0, nil
		}
		deviation, deviationErr := r.measurementIn(metric, deviations[metric], row)
		runs, err = r.measurement(repetitions, row)
		return deviation / math.Sqrt(max(runs, 1)), runs, cmp.Or(err, deviationErr)
	}
}
