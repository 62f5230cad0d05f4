package table

import (
	"fmt"
	"io"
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
