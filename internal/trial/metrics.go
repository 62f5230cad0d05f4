package trial

import (
	"harness/internal/experiment"
	"harness/internal/record"
	"harness/internal/tpcc"
)

func tpccMetrics(window record.Transactions) map[string]float64 {
	metrics := map[string]float64{experiment.TpmC: window.TpmC}
	if latency := window.Latencies[tpcc.NewOrder]; latency.Count > 0 {
		metrics[experiment.LatencyP50] = float64(latency.P50)
		metrics[experiment.LatencyP95] = float64(latency.P95)
		metrics[experiment.LatencyP99] = float64(latency.P99)
	}
	return metrics
}

func poolMetrics(window record.Transactions, before, after checkpoint) map[string]float64 {
	metrics := map[string]float64{}
	if requests := float64(after.server.PageRequests - before.server.PageRequests); requests > 0 && window.Transactions > 0 {
		metrics[experiment.PoolMissRatio] = float64(after.server.PageMisses-before.server.PageMisses) / requests
		var busy record.Milliseconds
		for _, latency := range window.Latencies {
			busy += latency.Mean * record.Milliseconds(latency.Count)
		}
		// The checkpoints lie just outside the window, so both sides are taken as rates.
		metrics[experiment.PageLatency] = 1000 * float64(busy) / window.Seconds / (requests / after.at.Sub(before.at).Seconds())
	}
	return metrics
}
