package loadgen

import (
	"math"
	"slices"
	"sync"
	"time"

	hdrhistogram "github.com/HdrHistogram/hdrhistogram-go"

	"harness/internal/record"
	"harness/internal/steady"
)

const longestLatency = time.Hour

// An ending is a transaction that has had its last attempt.
type ending struct {
	kind         int
	outcome      Outcome
	retries      int
	due, started time.Time
	// late is how long after it was due a connection that was waiting for it woke.
	late time.Duration
}

// latencies is those of one kind of transaction.
type latencies struct {
	microseconds *hdrhistogram.Histogram
	// sum keeps the mean clear of the histogram's rounding.
	sum record.Milliseconds
}

func newLatencies() *latencies {
	return &latencies{microseconds: hdrhistogram.New(1, longestLatency.Microseconds(), 2)}
}

func (l *latencies) add(latency time.Duration) {
	l.sum += record.Milliseconds(latency) / record.Milliseconds(time.Millisecond)
	_ = l.microseconds.RecordValue(min(latency, longestLatency).Microseconds()) // In range.
}

func (l *latencies) summary(name string) record.Latency {
	count := l.microseconds.TotalCount()
	at := func(percentile float64) record.Milliseconds {
		return record.Milliseconds(l.microseconds.ValueAtPercentile(percentile)) / 1000
	}
	return record.Latency{
		Transaction: name, Count: count, Mean: record.Milliseconds(math.Round(1000*float64(l.sum)/float64(max(count, 1)))) / 1000,
		P50: at(50), P90: at(90), P95: at(95), P99: at(99), Max: at(100),
	}
}

// recorder counts each transaction in the window in which it ends.
type recorder struct {
	kinds []Kind

	mu     sync.Mutex
	opened time.Time
	counts record.Window
	byKind []*latencies
	// commits and totals are not reset with the window.
	commits int64
	totals  steady.Service
}

func (r *recorder) reset(now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.opened, r.counts, r.byKind = now, record.Window{}, nil
	for range r.kinds {
		r.byKind = append(r.byKind, newLatencies())
	}
}

func (r *recorder) add(e ending, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	latency, busy := now.Sub(e.due), now.Sub(e.started)
	r.counts.Retries += int64(e.retries)
	r.totals.BusySeconds += busy.Seconds()
	switch {
	case e.outcome == Conflicted:
		r.counts.Errors++
		return
	case e.outcome == RolledBack:
		r.counts.Rollbacks++
	case r.kinds[e.kind].Counted:
		r.commits++
		second := max(int(now.Sub(r.opened).Seconds()), 0)
		for len(r.counts.Series) <= second {
			r.counts.Series = append(r.counts.Series, 0)
		}
		r.counts.Series[second]++
	}
	r.counts.Transactions++
	r.counts.Busy += busy
	r.byKind[e.kind].add(latency)
	r.totals.Served++
	r.totals.LatencySeconds += latency.Seconds()
	r.totals.LogLatency += math.Log(max(latency, time.Microsecond).Seconds() * 1000)
	r.totals.LateSeconds += e.late.Seconds()
}

func (r *recorder) window(now time.Time) record.Window {
	r.mu.Lock()
	defer r.mu.Unlock()
	w := r.counts
	w.Seconds = now.Sub(r.opened).Seconds()
	// The moment by which a window overruns belongs to its last second.
	w.Series = slices.Repeat([]int64{0}, max(1, int(math.Round(w.Seconds))))
	for second, count := range r.counts.Series {
		w.Series[min(second, len(w.Series)-1)] += count
	}
	mix := newLatencies()
	for kind, own := range r.byKind {
		w.Latencies = append(w.Latencies, own.summary(r.kinds[kind].Name))
		mix.microseconds.Merge(own.microseconds)
		mix.sum += own.sum
	}
	w.Mix = mix.summary("all")
	return w
}

func (r *recorder) progress() (commits int64, totals steady.Service) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.commits, r.totals
}
