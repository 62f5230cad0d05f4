package table

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/perf/benchfmt"

	"harness/internal/dataset"
)

// WriteBenchmark prints one run as a benchmark line. The dataset's name is a
// key of the line, /dataset, which benchstat can put in columns or ignore.
func WriteBenchmark(w io.Writer, name string, params []string, config dataset.Config, metric string, value float64) error {
	title := "Harness/dataset=" + benchmarkWord(name)
	for _, param := range params {
		title += "/" + benchmarkWord(param) + "=" + benchmarkWord(config[param].String())
	}
	// A trailing -8 would be taken for GOMAXPROCS, and cut from the last level.
	if rest := strings.TrimRight(title, "0123456789"); rest != title && strings.HasSuffix(rest, "-") {
		title += "-1"
	}
	unit := benchmarkWord(metric)
	if metric == "seconds" {
		unit = "sec/op" // benchstat knows that less of it is better.
	}
	return benchfmt.NewWriter(w).Write(&benchfmt.Result{
		Name: benchfmt.Name(title), Iters: 1, Values: []benchfmt.Value{{Value: value, Unit: unit}},
	})
}

// benchmarkWord escapes as in a URL whatever would end a field or a key, so
// that different levels stay different.
func benchmarkWord(text string) string {
	var word strings.Builder
	for _, r := range text {
		if unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune("/=%", r) {
			fmt.Fprintf(&word, "%%%02X", r)
		} else {
			word.WriteRune(r)
		}
	}
	return word.String()
}

// benchmarkLine is a result of go test, or one that WriteBenchmark printed.
var benchmarkLine = regexp.MustCompile(`(?m)^Benchmark(Harness/\S+\s+\d+\s|\S*\s+\d+\s+[\d.e+-]+ \S+/op\b)`)

// parseBenchmarks has a row for each result, with a column for each unit.
func parseBenchmarks(text string) (*Table, error) {
	b, metric, settings := newBuilder(), "", map[string]bool{"gomaxprocs": true}
	var lost []int
	lines := benchfmt.NewReader(strings.NewReader(text), "")
	for lines.Scan() {
		// A benchmark that fails or logs prints lines that only look like results.
		if broken, is := lines.Result().(*benchfmt.SyntaxError); is {
			lost = append(lost, broken.Line)
		}
		result, ok := lines.Result().(*benchfmt.Result)
		if !ok {
			continue
		}
		params := benchmarkParams(result.Name)
		for _, setting := range result.Config {
			if key := setting.Key; setting.File && !slices.ContainsFunc(params, func(f field) bool { return f.name == key }) {
				params, settings[key] = append(params, field{key, string(setting.Value)}), true
			}
		}
		var values []field
		for _, v := range result.Values {
			if v.OrigUnit != "" {
				v.Value, v.Unit = v.OrigValue, v.OrigUnit
			}
			values, metric = append(values, field{v.Unit, dataset.FormatNumber(v.Value)}), cmp.Or(metric, v.Unit)
		}
		if _, line := result.Pos(); len(values) > 0 {
			if err := b.add(line, params, values); err != nil {
				return nil, err
			}
		}
	}
	t, err := b.laidOut("go test -bench", metric)
	if err := cmp.Or(lines.Err(), err); err != nil {
		return nil, err
	}
	if lost != nil {
		t.note = fmt.Errorf("skipped %d of its benchmarks, which failed or printed amid the result, the first on line %d", len(lost), lost[0])
	}
	t.layout.leaveOutConstant(slices.Collect(maps.Keys(settings))...)
	if benchmarks := t.lookup("benchmark"); !benchmarks.has(func(name string) bool { return name != "Harness" }) {
		t.layout.leaveOutConstant("benchmark", "dataset")
	}
	return t, nil
}

func benchmarkParams(name benchfmt.Name) []field {
	base, parts := name.Parts()
	params, position := []field{{"benchmark", string(base)}, {"gomaxprocs", "1"}}, 0
	for _, part := range parts {
		text := string(part[1:])
		key, level, named := strings.Cut(text, "=")
		switch {
		case part[0] == '-':
			params[1].cell = text
		case !named:
			position++
			params = append(params, field{fmt.Sprint("sub", position), text})
		case string(base) == "Harness":
			key, _ = url.PathUnescape(key) // WriteBenchmark escapes every % of its own.
			level, _ = url.PathUnescape(level)
			fallthrough
		default:
			params = append(params, field{key, level})
		}
	}
	return params
}
