package experiment

// Direction says which way a metric is better.
type Direction string

// The two directions.
const (
	Higher Direction = "higher"
	Lower  Direction = "lower"
)

// Metric is something that every run reports.
type Metric struct {
	Name      string    `json:"name"`
	Direction Direction `json:"direction"`
}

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
func (e *Experiment) Metrics() []Metric {
	if e.Command != nil {
		metrics := []Metric{{Seconds, Lower}, {CPUSeconds, Lower}, {PeakMemory, Lower}}
		if len(e.Testbed.Domains) > 0 {
			// The host cannot see how much of its memory a guest has in use.
			metrics = metrics[:2]
		}
		for _, printed := range e.Command.Metrics {
			metrics = append(metrics, printed.Metric)
		}
		return metrics
	}
	return []Metric{{TpmC, Higher}, {LatencyP50, Lower}, {LatencyP95, Lower}, {LatencyP99, Lower}, {PoolMissRatio, Lower}, {PageLatency, Lower}}
}

// Direction is that of one of its metrics.
func (e *Experiment) Direction(metric string) Direction {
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
