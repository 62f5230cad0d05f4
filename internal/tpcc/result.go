package tpcc

import (
	"math"
	"sync"
	"time"

	hdrhistogram "github.com/HdrHistogram/hdrhistogram-go"
)

// Milliseconds is a latency as results report it.
type Milliseconds float64

// Result is what happened inside one measuring window.
type Result struct {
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

const longestLatency = time.Hour

// recorder counts each transaction in the window in which it ends.
type recorder struct {
	mu           sync.Mutex
	opened       time.Time
	counts       Result
	microseconds [kinds]*hdrhistogram.Histogram
	// everNewOrders is not reset with the window.
	everNewOrders int64
}

func newRecorder() *recorder {
	r := &recorder{opened: time.Now()}
	for kind := range r.microseconds {
		r.microseconds[kind] = hdrhistogram.New(1, longestLatency.Microseconds(), 2)
	}
	return r
}

func (r *recorder) reset() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.opened, r.counts = time.Now(), Result{}
	for _, histogram := range r.microseconds {
		histogram.Reset()
	}
}

func (r *recorder) add(kind Kind, ended outcome, retries int, latency time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counts.Retries += int64(retries)
	switch {
	case ended == abandoned:
		r.counts.Errors++
		return
	case ended == rolledBack:
		r.counts.Rollbacks++
	case kind == NewOrder:
		r.counts.NewOrders++
		r.everNewOrders++
		second := int(time.Since(r.opened).Seconds())
		for len(r.counts.Series) <= second {
			r.counts.Series = append(r.counts.Series, 0)
		}
		r.counts.Series[second]++
	}
	r.counts.Transactions++
	_ = r.microseconds[kind].RecordValue(min(latency, longestLatency).Microseconds()) // In range.
}

func (r *recorder) result() Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	result := r.counts
	result.Seconds = time.Since(r.opened).Seconds()
	result.TpmC = 60 * float64(result.NewOrders) / result.Seconds
	// The moment by which a window overruns belongs to its last second.
	result.Series = make([]int64, max(1, int(math.Round(result.Seconds))))
	for second, count := range r.counts.Series {
		result.Series[min(second, len(result.Series)-1)] += count
	}
	for kind, h := range r.microseconds {
		at := func(percentile float64) Milliseconds { return Milliseconds(h.ValueAtPercentile(percentile)) / 1000 }
		result.Latencies = append(result.Latencies, Latency{
			Transaction: Kind(kind).String(), Count: h.TotalCount(), Mean: Milliseconds(math.Round(h.Mean())) / 1000,
			P50: at(50), P90: at(90), P95: at(95), P99: at(99), Max: at(100),
		})
	}
	return result
}
