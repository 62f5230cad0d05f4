package tpcc

import (
	"math"
	"sync"
	"time"

	"harness/internal/record"

	hdrhistogram "github.com/HdrHistogram/hdrhistogram-go"
)

const longestLatency = time.Hour

// recorder counts each transaction in the window in which it ends.
type recorder struct {
	mu           sync.Mutex
	opened       time.Time
	counts       record.Transactions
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
	r.opened, r.counts = time.Now(), record.Transactions{}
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

func (r *recorder) result() record.Transactions {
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
		at := func(percentile float64) record.Milliseconds {
			return record.Milliseconds(h.ValueAtPercentile(percentile)) / 1000
		}
		result.Latencies = append(result.Latencies, record.Latency{
			Transaction: Kind(kind).String(), Count: h.TotalCount(), Mean: record.Milliseconds(math.Round(h.Mean())) / 1000,
			P50: at(50), P90: at(90), P95: at(95), P99: at(99), Max: at(100),
		})
	}
	return result
}
