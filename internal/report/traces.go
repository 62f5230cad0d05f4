package report

import (
	"slices"
	"strconv"

	"harness/internal/quantity"
	"harness/internal/report/chart"
	"harness/internal/results"
	"harness/internal/sketch"
	"harness/internal/testbed"
	"harness/internal/workload"
)

// traceBudget bounds the points of all traces. Each takes a byte and a third.
const traceBudget = 4_500_000

// The places of a run's traces in its lists.
const (
	warmupTrace = iota
	ordersTrace
	cpuTrace
	otherCPUTrace
	readTrace
	writeTrace
	memoryTrace
	traceCount
)

type runTraces [traceCount]sketch.Series

// traces lists a run's sketches, in the units of their plots.
func traces(run sketch.Run, throughput string) runTraces {
	const mib = 1 / float64(quantity.MiB)
	seconds := 1.0
	if throughput == workload.TpmC {
		seconds = 60
	}
	all := runTraces{run.Warmup, run.Orders, run.CPU, run.OtherCPU, run.Read, run.Write, run.Memory}
	for i, factor := range [traceCount]float64{seconds, seconds, 1, 1, mib, mib, mib} {
		all[i].Peak, _ = strconv.ParseFloat(strconv.FormatFloat(all[i].Peak*factor, 'g', 4, 64), 64)
	}
	return all
}

// A tracePlot is one of the charts that each run has.
type tracePlot struct {
	Title   string      `json:"title"`
	Heading int         `json:"heading"`
	Lines   []traceLine `json:"lines"`

	axis string
}

type traceLine struct {
	Trace  int          `json:"trace"`
	Colour chart.Colour `json:"colour"`
	// Before lines end where the measuring window begins.
	Before bool `json:"before"`

	name string
}

// A traceScale is shared by a configuration's runs, so that they can be compared.
type traceScale struct {
	// From and To are seconds from the start of the window.
	From   float64   `json:"from"`
	To     float64   `json:"to"`
	Top    float64   `json:"top"`
	Limits []float64 `json:"limits"`
	Across int       `json:"across"`
	Up     int       `json:"up"`
}

type tracer struct {
	page     *page
	data     *runData
	sketches []sketch.Run
	// throughput names the metric that counts commits.
	throughput string
	// steps is the seconds in a point, by whether a run was accepted.
	steps map[bool]int
	// layers has the axes that are drawn already.
	layers map[axisKey]int
}

type axisKey struct {
	label    string
	min, max float64
}

func newTracer(p *page, data *runData, sketches []sketch.Run, all []*results.JudgedRun) *tracer {
	t := &tracer{page: p, data: data, sketches: sketches, layers: map[axisKey]int{}}
	t.throughput = workload.TPS
	if slices.ContainsFunc(all, func(run *results.JudgedRun) bool { _, isTPCC := run.Metrics[workload.TpmC]; return isTPCC }) {
		t.throughput = workload.TpmC
	}
	data.Plots = []tracePlot{
		{Title: "Throughput", axis: t.throughput, Lines: []traceLine{{warmupTrace, chart.Sky, true, "warm-up"}, {ordersTrace, chart.Blue, false, "measured"}}},
		{Title: "CPU", axis: "cores", Lines: []traceLine{{otherCPUTrace, chart.Orange, false, "other processes"}, {cpuTrace, chart.Blue, false, "workload"}}},
		{Title: "Disk", axis: "MiB/s", Lines: []traceLine{{writeTrace, chart.Orange, false, "written"}, {readTrace, chart.Blue, false, "read"}}},
		{Title: "Memory", axis: "MiB", Lines: []traceLine{{memoryTrace, chart.Blue, false, "workload"}}},
	}
	limited := map[int]bool{}
	// Rejected runs are the ones that get looked at, so they are the last to lose detail.
	points := map[bool]int{}
	for _, run := range all {
		for _, series := range t.of(run) {
			points[accepted(run)] += len(series.Levels)
		}
		for i, limits := range limitsOf(run) {
			limited[i] = limited[i] || len(limits) > 0
		}
	}
	t.steps = map[bool]int{false: 1 + points[false]/(traceBudget/4)}
	t.steps[true] = 1 + points[true]/(traceBudget-points[false]/t.steps[false])
	for i, plot := range data.Plots {
		var legend []chart.Series
		for _, line := range plot.Lines {
			legend = append(legend, chart.Series{Name: line.name, Mark: chart.Line, Colour: line.Colour})
		}
		if limited[i] {
			legend = append(legend, chart.Series{Name: "limit", Mark: chart.Dashes, Colour: chart.Ink})
		}
		data.Plots[i].Heading = p.layer(data.Frame.Heading(plot.Title, legend...))
	}
	return t
}

// limitsOf has the limits that a run was under, for each plot.
func limitsOf(run *results.JudgedRun) [4][]float64 {
	limits := testbed.Limits(run.Config)
	var set [4][]float64
	for plot, amounts := range [4][]float64{{}, {float64(limits.CPU)}, {limits.Read.MiBps(), limits.Write.MiBps()}, {limits.Memory.MiB()}} {
		for _, amount := range amounts {
			if amount > 0 {
				set[plot] = append(set[plot], amount)
			}
		}
	}
	return set
}

func (t *tracer) of(run *results.JudgedRun) runTraces {
	if run.Number > len(t.sketches) {
		return runTraces{}
	}
	all := traces(t.sketches[run.Number-1], t.throughput)
	if run.Unmetered {
		// Its counters read zero, which was not measured.
		all[readTrace], all[writeTrace] = sketch.Series{}, sketch.Series{}
	}
	if run.CPUUnmetered {
		all[cpuTrace], all[memoryTrace] = sketch.Series{}, sketch.Series{}
	}
	return all
}

func (t *tracer) fill(entry *runEntry, run *results.JudgedRun) {
	entry.Step = t.steps[accepted(run)]
	for _, series := range t.of(run) {
		entry.Peaks, entry.Levels = append(entry.Peaks, series.Peak), append(entry.Levels, series.Coarsen(entry.Step).Levels)
	}
}

func (t *tracer) scales(c *cell) []*traceScale {
	scales := make([]*traceScale, len(t.data.Plots))
	for _, run := range c.runs {
		all, limits := t.of(run), limitsOf(run)
		for i, plot := range t.data.Plots {
			for _, line := range plot.Lines {
				series := all[line.Trace]
				if len(series.Levels) == 0 {
					continue
				}
				if scales[i] == nil {
					scales[i] = &traceScale{Limits: limits[i]}
				}
				scales[i].Top, scales[i].To = max(scales[i].Top, series.Peak), max(scales[i].To, run.Use.Span.Seconds())
				if line.Before {
					scales[i].From = min(scales[i].From, -float64(len(series.Levels)))
				}
			}
		}
	}
	for i, scale := range scales {
		if scale != nil {
			t.finish(scale, t.data.Plots[i].axis)
		}
	}
	return scales
}

// finish rounds a scale's ends, so that many configurations share its axes.
func (t *tracer) finish(scale *traceScale, label string) {
	for _, limit := range scale.Limits {
		scale.Top = max(scale.Top, 1.05*limit)
	}
	// A window overruns its duration by a moment, which is no reason for a longer axis.
	const overrun = 1.01
	scale.From, scale.To, scale.Top = -chart.RoundUp(-scale.From), chart.RoundUp(max(scale.To/overrun, 0.001)), chart.RoundUp(max(scale.Top, 0.01))
	across, up := axisKey{"seconds from the start of measuring", scale.From, scale.To}, axisKey{label, 0, scale.Top}
	if _, drawn := t.layers[across]; !drawn {
		t.layers[across] = t.page.layer(t.data.Frame.Across(chart.Axis{Label: across.label, Min: across.min, Max: across.max}))
	}
	if _, drawn := t.layers[up]; !drawn {
		t.layers[up] = t.page.layer(t.data.Frame.Up(chart.Axis{Label: up.label, Max: up.max}))
	}
	scale.Across, scale.Up = t.layers[across], t.layers[up]
}
