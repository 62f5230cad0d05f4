package experiment

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"harness/internal/modeling/sampling"
	"harness/internal/record"
	"harness/internal/section"
	"harness/internal/workload"
)

const maxRepeats = 10_000

func (p *parser) readMeasure(n section.Node) {
	m := p.Defaults.Measure
	later := func(section.Node) {}
	n.Read(section.Fields{
		"warmup": later, "max_warmup": later, "duration": later, "max_duration": later,
		"repeats":      func(n section.Node) { m.Repeats = readRepeats(n, m.Repeats) },
		"max_failures": func(n section.Node) { m.MaxFailures = n.Integer(1, math.MaxInt32) },
		"start":        func(n section.Node) { m.Start = section.Parsed(n, parseStart) },
	})
	readSpan(n, "warmup", 0, &m.Warmup, &m.AutoWarmup)
	readSpan(n, "duration", time.Second, &m.Duration, &m.AutoDuration)
	p.warnUnlessTimed(n, "warmup", "max_warmup", "duration", "max_duration", "start")
	p.Measure = m
}

// leaveRepeatsToStrategy needs the sampling section. The bins sampler is a published method, which chooses only configurations.
func (p *parser) leaveRepeatsToStrategy(measure section.Node) {
	switch repeats := &p.Measure.Repeats; {
	case measure.Get("repeats").Present():
	case p.Sampling.Strategy == record.Compare:
		repeats.Max = p.Defaults.MaxRounds
	case p.Defaults.RepeatsByModel && p.Sampling.Strategy.Modeled() && p.Sampling.Sampler != sampling.Bins:
		*repeats = record.Repeats{Min: 1, Max: repeats.Max, ByModel: true}
	}
}

func parseStart(text string) (record.Start, error) {
	start := record.Start(text)
	if start != record.AutoStart && start != record.WarmStart && start != record.FreshStart {
		return "", fmt.Errorf("%q is not a way to start; use auto, warm or fresh", text)
	}
	return start, nil
}

// KeepsServer says whether a trial may leave its server running for the next.
func (e *Experiment) KeepsServer() bool {
	m := e.Measure
	switch {
	case e.Mode != workload.Timed, !e.Testbed.Offer().KeepsServers, len(e.Hooks.BeforeTrial)+len(e.Hooks.AfterTrial) > 0:
		return false
	case m.Start == record.AutoStart:
		// A fixed warm-up or window may end before a fresh server has caught up with a warm one.
		return m.AutoWarmup && m.AutoDuration
	}
	return m.Start == record.WarmStart
}

// readSpan reads a key that is auto or a fixed time, and the key that caps auto.
func readSpan(measure section.Node, key string, leastFixed time.Duration, span *time.Duration, auto *bool) {
	const leastCap = 2 * time.Second
	measure.Entries(func(name string, value section.Node) {
		if name != key {
			return
		}
		*auto = strings.EqualFold(value.Text(), "auto")
		if !*auto {
			*span = value.Duration(leastFixed)
		}
	})
	measure.Entries(func(name string, value section.Node) {
		switch {
		case name != "max_"+key:
		case *auto:
			*span = value.Duration(leastCap)
		default:
			value.Fail(fmt.Sprintf("only caps %s: auto; remove one of the two", key))
		}
	})
}

func readRepeats(n section.Node, usual record.Repeats) record.Repeats {
	if !n.IsMapping() {
		count := n.Integer(1, maxRepeats)
		return record.Repeats{Min: count, Max: count}
	}
	var r record.Repeats
	n.Read(section.Fields{
		"min":       func(n section.Node) { r.Min = n.Integer(1, maxRepeats) },
		"max":       func(n section.Node) { r.Max = n.Integer(1, maxRepeats) },
		"precision": func(n section.Node) { r.Precision = n.Percentage() },
	})
	r.Max = cmp.Or(r.Max, max(usual.Max, r.Min))
	r.Min = cmp.Or(r.Min, min(usual.Min, r.Max))
	r.Precision = cmp.Or(r.Precision, usual.Precision)
	if r.Min > r.Max {
		n.Fail(fmt.Sprintf("min %d is above max %d", r.Min, r.Max))
	}
	return r
}
