package experiment

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"harness/internal/record"
)

const maxRepeats = 10_000

func (e *Experiment) readMeasure(n node) {
	m := e.Defaults.Measure
	later := func(node) {}
	n.read(fields{
		"warmup": later, "max_warmup": later, "duration": later, "max_duration": later,
		"repeats":      func(n node) { m.Repeats = readRepeats(n, m.Repeats) },
		"max_failures": func(n node) { m.MaxFailures = n.integer(1, math.MaxInt32) },
	})
	readSpan(n, "warmup", 0, &m.Warmup, &m.AutoWarmup)
	readSpan(n, "duration", time.Second, &m.Duration, &m.AutoDuration)
	e.warnUnlessTPCC(n, "warmup", "max_warmup", "duration", "max_duration")
	e.Measure = m
}

// readSpan reads a key that is auto or a fixed time, and the key that caps auto.
func readSpan(measure node, key string, leastFixed time.Duration, span *time.Duration, auto *bool) {
	const leastCap = 2 * time.Second
	measure.entries(func(name string, value node) {
		if name != key {
			return
		}
		*auto = strings.EqualFold(value.text(), "auto")
		if !*auto {
			*span = value.duration(leastFixed)
		}
	})
	measure.entries(func(name string, value node) {
		switch {
		case name != "max_"+key:
		case *auto:
			*span = value.duration(leastCap)
		default:
			value.fail(fmt.Sprintf("only caps %s: auto; remove one of the two", key))
		}
	})
}

func readRepeats(n node, usual record.Repeats) record.Repeats {
	if !n.isMapping() {
		count := n.integer(1, maxRepeats)
		return record.Repeats{Min: count, Max: count}
	}
	var r record.Repeats
	n.read(fields{
		"min":       func(n node) { r.Min = n.integer(1, maxRepeats) },
		"max":       func(n node) { r.Max = n.integer(1, maxRepeats) },
		"precision": func(n node) { r.Precision = n.percentage() },
	})
	r.Max = cmp.Or(r.Max, max(usual.Max, r.Min))
	r.Min = cmp.Or(r.Min, min(usual.Min, r.Max))
	r.Precision = cmp.Or(r.Precision, usual.Precision)
	if r.Min > r.Max {
		n.fail(fmt.Sprintf("min %d is above max %d", r.Min, r.Max))
	}
	return r
}
