package record

import "time"

// Milliseconds is a latency as results report it.
type Milliseconds float64

// Window is what a driver counted inside one measuring window.
type Window struct {
	Seconds float64 `json:"seconds"`
	// Transactions counts those of every kind that ended well, with the deliberate rollbacks.
	Transactions int64 `json:"transactions"`
	Rollbacks    int64 `json:"rollbacks"`
	Retries      int64 `json:"retries"`
	// Errors counts transactions given up after repeated conflicts.
	Errors int64 `json:"errors"`
	// Latencies has an entry for each kind, and Mix is of them all. At an arrival rate they count from when a transaction was due.
	Latencies []Latency `json:"latencies"`
	Mix       Latency   `json:"mix,omitzero"`
	// Busy is the time that connections spent on the transactions.
	Busy time.Duration `json:"busy_ns,omitempty"`
	// Series is the commits in each second, of the kinds that the throughput is of.
	Series []int64 `json:"series"`
}

// Commits is the sum of the series.
func (w Window) Commits() (sum int64) {
	for _, count := range w.Series {
		sum += count
	}
	return sum
}

// Transactions is a window of TPC-C, whose throughput is of New-Orders.
type Transactions struct {
	// TpmC counts committed New-Orders, so it matches the rows added. Clause
	// 5.4.2 also counts the 1% that roll back.
	TpmC      float64 `json:"tpmC"`
	NewOrders int64   `json:"new_orders"`
	Window
}

// Latency summarises one kind of transaction, retries included.
type Latency struct {
	Transaction string       `json:"transaction"`
	Count       int64        `json:"count"`
	Mean        Milliseconds `json:"mean_ms"`
	P50         Milliseconds `json:"p50_ms"`
	P90         Milliseconds `json:"p90_ms"`
	P95         Milliseconds `json:"p95_ms"`
	P99         Milliseconds `json:"p99_ms"`
	Max         Milliseconds `json:"max_ms"`
}
