package record

import (
	"time"

	"harness/internal/quantity"
)

// Use is the mean use of resources over a span.
type Use struct {
	Span time.Duration `json:"span_ns"`
	// HostCPU is the busy share of all the host's cores.
	HostCPU    quantity.Fraction `json:"host_cpu"`
	HostMemory quantity.Bytes    `json:"host_memory_bytes"`
	// HarnessCPU is this process's, which holds the driver.
	HarnessCPU quantity.Cores `json:"harness_cores"`
	// OtherCPU went to neither the cgroup nor the harness: to other
	// processes, kernel threads, or the hypervisor's other guests.
	OtherCPU quantity.Cores `json:"other_cores"`

	// The rest is the cgroup's, or the domains'.
	CPU       quantity.Cores     `json:"cores"`
	Read      quantity.Bandwidth `json:"read_bytes_per_s"`
	Write     quantity.Bandwidth `json:"write_bytes_per_s"`
	ReadIOPS  float64            `json:"read_iops"`
	WriteIOPS float64            `json:"write_iops"`
	Memory    quantity.Bytes     `json:"memory_bytes"`
}
