package experiment

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// OutputMetric is a number that a command prints. It has a Pattern or a JSONPath.
type OutputMetric struct {
	Metric
	// Pattern has one group, around the number.
	Pattern  *regexp.Regexp
	JSONPath string
}

var indexPattern = regexp.MustCompile(`\[(\d+)\]`)

func readOutputMetric(name string, n node) OutputMetric {
	m := OutputMetric{Metric: Metric{Name: name}}
	n.read(fields{
		"direction": func(n node) { m.Direction = oneOf(n, Higher, Lower) },
		"regex": func(n node) {
			if m.Pattern = parsed(n, regexp.Compile); m.Pattern != nil && m.Pattern.NumSubexp() != 1 {
				n.fail(`needs exactly one group, around the number, as in 'speed: ([0-9.]+)'`)
			}
		},
		// $.jobs[0].iops, .jobs[0].iops and jobs.0.iops are the same path.
		"json": func(n node) { m.JSONPath = strings.TrimLeft(indexPattern.ReplaceAllString(n.text(), ".$1"), "$.") },
	})
	switch {
	case (m.Pattern == nil) == (m.JSONPath == ""):
		n.fail("needs either regex or json")
	case m.Direction == "":
		n.fail("needs direction: higher or direction: lower, to say which is better")
	}
	return m
}

// Find takes the metric from the first of the streams that has it. A pattern's
// last match counts, since programs print their summary after their progress,
// and a path skips any notes before the JSON.
func (m OutputMetric) Find(streams ...string) (float64, error) {
	for _, stream := range streams {
		var text string
		if m.Pattern != nil {
			matches := m.Pattern.FindAllStringSubmatch(stream, -1)
			if matches == nil {
				continue
			}
			text = matches[len(matches)-1][1]
		} else if found := gjson.Get(stream[max(0, strings.IndexAny(stream, "{[")):], m.JSONPath); found.Exists() {
			text = found.String()
		} else {
			continue
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return 0, fmt.Errorf("metric %s found %.40q, which is not a number", m.Name, text)
		}
		return value, nil
	}
	if m.Pattern != nil {
		return 0, fmt.Errorf("the regex %s of metric %s matches nothing in the output", m.Pattern, m.Name)
	}
	return 0, fmt.Errorf("the JSON path %s of metric %s matches nothing in the output", m.JSONPath, m.Name)
}
