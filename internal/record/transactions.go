package record

// Milliseconds is a latency as results report it.
type Milliseconds float64

// Transactions is what a driver counted inside one measuring window.
type Transactions struct {
	// TpmC counts committed New-Orders, so it matches the rows added. Clause
	// 5.4.2 also counts the 1% that roll back.
	TpmC    float64 `json:"tpmC"`
	Seconds float64 `json:"seconds"`
	// Transactions counts all five kinds, with the deliberate rollbacks.
	Transactions int64 `json:"transactions"`
	NewOrders    int64 `json:"new_orders"`
	Rollbacks    int64 `json:"rollbacks"`
	Retries      int64 `json:"retries"`
	// Errors counts transactions given up after repeated conflicts.
	Errors    int64     `json:"errors"`
	Latencies []Latency `json:"latencies"`
	// Series is the New-Orders committed in each second.
	Series []int64 `json:"series"`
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
