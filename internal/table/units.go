package table

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"harness/internal/dataset"
	"harness/internal/quantity"
)

type unitKind string

const (
	noUnit   unitKind = ""
	timeUnit unitKind = "seconds"
	rateUnit unitKind = "per second"
)

// A unit is so many seconds, or so many a second.
type unit struct {
	kind unitKind
	size float64
}

func secondsIn(word string) float64 {
	return map[string]float64{
		"ns": 1e-9, "us": 1e-6, "μs": 1e-6, "µs": 1e-6, "ms": 1e-3, "milliseconds": 1e-3, "s": 1, "sec": 1, "second": 1, "seconds": 1, "min": 60, "h": 3600,
	}[word]
}

// unitOf knows times such as ms and ns/op, and rates such as req/s.
func unitOf(text string) unit {
	text = strings.ToLower(text)
	counted, per, isRate := strings.Cut(text, "/")
	switch {
	case !isRate || per == "op":
		if size := secondsIn(counted); size > 0 {
			return unit{timeUnit, size}
		}
		if text == "tps" || text == "qps" || text == "rps" {
			return unit{rateUnit, 1}
		}
	// A prefix such as the k of kops would change the number.
	case secondsIn(per) > 0 && countedWord.MatchString(counted):
		return unit{rateUnit, 1 / secondsIn(per)}
	}
	return unit{}
}

var (
	countedWord = regexp.MustCompile(`^(ops?|reqs?|requests|tx|txns?|trans|transactions|queries|items|msgs?|rows|events|it)?$`)
	lastWord    = regexp.MustCompile(`([\pL/]+)[)\]]?$`)
)

// namedUnit is the one that ends a column's name, as in latency_ms and Time (s).
func (c *column) namedUnit() unit {
	word := lastWord.FindStringSubmatch(strings.Replace(dataset.Fold(c.name), "_per_", "/", 1))
	// At the end of a name, min is more often the least value.
	if word == nil || word[1] == "min" {
		return c.formerUnit
	}
	return cmp.Or(unitOf(word[1]), c.formerUnit)
}

func unitIn(cell string) unit {
	n, _ := quantity.ParseNumeral(cell)
	return unitOf(n.Unit)
}

func hasUnit(cell string) bool { return unitIn(cell).kind != noUnit }

// unitFor is the one that a measured column is read in: its name's, or else the second if its cells have units.
func (r *reader) unitFor(c *column) unit {
	u, known := r.units[c]
	if known {
		return u
	}
	if u = c.namedUnit(); u.kind == noUnit {
		if row := c.first(hasUnit); row >= 0 {
			u = unit{unitIn(c.cell(row)).kind, 1}
		}
	}
	r.units[c] = u
	return u
}

// metricName gains the unit that its cells were turned into, which also tells which way is better.
func (r *reader) metricName(metric *column, asked string) string {
	switch u := r.unitFor(metric); {
	case r.layout != nil && metric == r.layout.metric:
		return metric.name
	case u.kind != noUnit && metric.namedUnit().kind == noUnit:
		return fmt.Sprintf("%s_%s", metric.name, dataset.Fold(string(u.kind)))
	}
	return asked
}

// converted reads a cell of a metric, or of its spread, in the metric's unit. It reports false for one that is no number.
func (r *reader) converted(metric, c *column, row int) (float64, bool, error) {
	n, isNumeral := quantity.ParseNumeral(c.cell(row))
	own, wanted := unitOf(n.Unit), r.unitFor(metric)
	switch {
	case !isNumeral:
		return 0, false, nil
	case n.Unit == "" && wanted.kind != noUnit && c.cell(row) != "0" && metric.namedUnit().kind == noUnit:
		return 0, false, fmt.Errorf("line %d: %.60q in column %q has no unit, though cells of %q do; give it one", r.lines[row], c.cell(row), c.name, metric.name)
	case own.kind == noUnit && wanted.kind == timeUnit && n.Unit != "" && n.Unit != "%":
		// The m of 1.5m would be read as a size's.
		return 0, false, nil
	case own.kind == noUnit:
		return r.number(c, row)
	case own.kind != wanted.kind:
		return 0, false, nil
	}
	mark, err := r.markOf(c, row, n)
	number, ok := n.Float(mark)
	if own.size != wanted.size {
		number *= own.size / wanted.size
	}
	return number, ok && err == nil, err
}
