package command

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"harness/internal/dataset"
	"harness/internal/quantity"
	"harness/internal/section"
)

// OutputMetric is a number that a command prints. It has a Pattern or a JSONPath.
type OutputMetric struct {
	dataset.Metric
	// Pattern has one group, around the number.
	Pattern  *regexp.Regexp
	JSONPath string
	// Unit, if set, is what the printed number is converted to.
	Unit string
}

// everyLine makes ^ and $ match at each line.
const everyLine = "(?m)"

func compileForLines(pattern string) (*regexp.Regexp, error) {
	// An error should quote the pattern as it was typed.
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, err
	}
	return regexp.Compile(everyLine + pattern)
}

var indexPattern = regexp.MustCompile(`\[(?:(\d+)|"([^"]+)"|'([^']+)')\]`)

func readOutputMetric(name string, n section.Node) OutputMetric {
	m := OutputMetric{Metric: dataset.Metric{Name: name}}
	n.Read(section.Fields{
		"direction": func(n section.Node) { m.Direction = section.OneOf(n, dataset.Higher, dataset.Lower) },
		"regex": func(n section.Node) {
			m.Pattern = section.Parsed(n, compileForLines)
			if m.Pattern != nil && m.Pattern.NumSubexp() != 1 {
				n.Fail(`needs exactly one group, around the number, as in 'speed: ([0-9.]+)'`)
			}
		},
		// $.jobs[0].iops, .jobs[0]["iops"] and jobs.0.iops are the same path.
		"json": func(n section.Node) {
			m.JSONPath = strings.TrimLeft(indexPattern.ReplaceAllString(n.Text(), ".$1$2$3"), "$.")
		},
		"unit": func(n section.Node) {
			section.Parsed(n, quantity.ParseUnit)
			m.Unit = n.Text()
		},
	})
	switch {
	case (m.Pattern == nil) == (m.JSONPath == ""):
		n.Fail("needs either regex or json")
	case m.Direction == "":
		n.Fail("needs direction: higher or direction: lower, to say which is better")
	}
	return m
}

// Reading is a metric's value in one run.
type Reading struct {
	Value float64
	// AsPrinted says that Value is only the digits, and so is in Unit, which followed them and may be empty.
	AsPrinted bool
	Unit      string
}

// Find takes the metric from the first of the streams that has it. The last
// match or document counts, since programs print their summary after their progress.
func (m OutputMetric) Find(streams ...string) (Reading, error) {
	find, what := m.findInJSON, "JSON path "+m.JSONPath
	if m.Pattern != nil {
		find, what = m.findMatch, "regex "+strings.TrimPrefix(m.Pattern.String(), everyLine)
	}
	for _, stream := range streams {
		reading, found, err := find(stream)
		switch {
		case err != nil:
			return Reading{}, fmt.Errorf("metric %s %w", m.Name, err)
		case math.Abs(reading.Value) > dataset.MaxMagnitude:
			return Reading{}, fmt.Errorf("metric %s is %g, above a dataset's limit of %g; check its %s", m.Name, reading.Value, dataset.MaxMagnitude, what)
		case found:
			return reading, nil
		}
	}
	return Reading{}, fmt.Errorf("the %s of metric %s matches nothing in the output", what, m.Name)
}
