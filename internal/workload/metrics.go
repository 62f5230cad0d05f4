package workload

import "errors"

// ErrFailed stands for a Load's error until its Close gives the cause.
var ErrFailed = errors.New("the driver failed")

// The metrics that mean the same in each workload that has them.
const (
	TpmC       = "tpmC"
	LatencyP50 = "latency_p50_ms"
	LatencyP95 = "latency_p95_ms"
	LatencyP99 = "latency_p99_ms"

	// These two are of the server's buffer pool.
	PoolMissRatio = "pool_miss_ratio"
	PageLatency   = "page_latency_us"

	Seconds    = "seconds"
	CPUSeconds = "cpu_seconds"
	PeakMemory = "peak_memory_mib"
)
