package experiment

import "harness/internal/dataset"

// TPC-C's metrics. The latencies are New-Order's.
const (
	TpmC          = "tpmC"
	LatencyP50    = "latency_p50_ms"
	LatencyP95    = "latency_p95_ms"
	LatencyP99    = "latency_p99_ms"
	PoolMissRatio = "pool_miss_ratio"
	PageLatency   = "page_latency_us"
)

// Every command's metrics.
const (
	Seconds    = "seconds"
	CPUSeconds = "cpu_seconds"
	PeakMemory = "peak_memory_mib"
)

// Metrics lists what the workload reports, the default one first.
func (e *Experiment) Metrics() []dataset.Metric {
	if e.Command != nil {
		metrics := []dataset.Metric{{Name: Seconds, Direction: dataset.Lower}, {Name: CPUSeconds, Direction: dataset.Lower}, {Name: PeakMemory, Direction: dataset.Lower}}
		if len(e.Testbed.Domains) > 0 {
			// The host cannot see how much of its memory a guest has in use.
			metrics = metrics[:2]
		}
		for _, printed := range e.Command.Metrics {
			metrics = append(metrics, printed.Metric)
		}
		return metrics
	}
	return []dataset.Metric{{Name: TpmC, Direction: dataset.Higher}, {Name: LatencyP50, Direction: dataset.Lower}, {Name: LatencyP95, Direction: dataset.Lower}, {Name: LatencyP99, Direction: dataset.Lower}, {Name: PoolMissRatio, Direction: dataset.Lower}, {Name: PageLatency, Direction: dataset.Lower}}
}

// Direction is that of one of its metrics.
func (e *Experiment) Direction(metric string) dataset.Direction {
	for _, m := range e.Metrics() {
		if m.Name == metric {
			return m.Direction
		}
	}
	return ""
}

// MetricNames lists the names of Metrics.
func (e *Experiment) MetricNames() []string {
	var names []string
	for _, metric := range e.Metrics() {
		names = append(names, metric.Name)
	}
	return names
}
