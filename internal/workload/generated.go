package workload

import (
	"errors"

	"harness/internal/dataset"
	"harness/internal/loadgen"
	"harness/internal/record"
)

// Generated is a generator as a Load, whose throughput is of all its transactions.
type Generated struct {
	*loadgen.Generator
	// Pauses says that a connection may wait by its own choice.
	Pauses bool
}

// Idle is as in Load.
func (g Generated) Idle() bool { return g.Pauses && !g.Stalled() }

// Close waits for nothing: a sound trial has stopped the generator already.
func (g Generated) Close(cause error) error {
	err := g.Stop(0)
	if errors.Is(cause, ErrFailed) {
		return err
	}
	return cause
}

// Throughput is as in Load.
func (Generated) Throughput() string { return TPS }

// Report has the metrics that MixMetrics lists, but for those of the server's pool.
func (Generated) Report(window record.Window) (map[string]float64, record.Detail) {
	metrics := map[string]float64{}
	add := func(prefix string, latency record.Latency) {
		metrics[prefix+TPS] = float64(latency.Count) / window.Seconds
		AddPercentiles(metrics, prefix, latency)
		if latency.Count > 0 {
			metrics[prefix+LatencyMean] = float64(latency.Mean)
		}
	}
	add("", window.Mix)
	for _, latency := range window.Latencies {
		add(latency.Transaction+".", latency)
	}
	return metrics, record.Detail{Load: &window}
}

// AddPercentiles adds none where no transaction ended.
func AddPercentiles(metrics map[string]float64, prefix string, latency record.Latency) {
	if latency.Count == 0 {
		return
	}
	for name, value := range map[string]record.Milliseconds{LatencyP50: latency.P50, LatencyP95: latency.P95, LatencyP99: latency.P99} {
		metrics[prefix+name] = float64(value)
	}
}

// MixMetrics lists those of a whole mix, and then those of each kind of transaction in it, as KIND.tps.
func MixMetrics(kinds []string) (metrics []dataset.Metric) {
	add := func(prefix string, more ...string) {
		metrics = append(metrics, dataset.Metric{Name: prefix + TPS, Direction: dataset.Higher})
		for _, name := range append([]string{LatencyMean, LatencyP50, LatencyP95, LatencyP99}, more...) {
			metrics = append(metrics, dataset.Metric{Name: prefix + name, Direction: dataset.Lower})
		}
	}
	add("", PageLatency, PoolMissRatio)
	for _, kind := range kinds {
		add(kind + ".")
	}
	return metrics
}
