package workload

import (
	"errors"
	"slices"
	"strings"
)

// ErrFailed stands for a Load's error until its Close gives the cause.
var ErrFailed = errors.New("the driver failed")

// The metrics that mean the same in each workload that has them.
const (
	TpmC        = "tpmC"
	TPS         = "tps"
	LatencyMean = "latency_mean_ms"
	LatencyP50  = "latency_p50_ms"
	LatencyP95  = "latency_p95_ms"
	LatencyP99  = "latency_p99_ms"

	// These two are of the server's buffer pool.
	PoolMissRatio = "pool_miss_ratio"
	PageLatency   = "page_latency_us"

	Seconds    = "seconds"
	CPUSeconds = "cpu_seconds"
	PeakMemory = "peak_memory_mib"
)

// IsLatency says whether a metric is one of the latencies above, of a mix or of one kind of transaction.
func IsLatency(metric string) bool {
	return slices.Contains([]string{LatencyMean, LatencyP50, LatencyP95, LatencyP99, PageLatency}, metric[strings.LastIndex(metric, ".")+1:])
}
