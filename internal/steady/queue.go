package steady

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/stat"

	"harness/internal/quantity"
)

// Queue is a workload's arrivals and connections at one moment.
type Queue struct {
	// Rate is 0 in a closed loop, which has no backlog.
	Rate        quantity.Frequency
	Connections int
	// Behind is how long the oldest arrival that no connection has taken has waited. A window opens with none.
	Behind time.Duration
	// Backlogged is the time since a connection last had to wait for an arrival.
	Backlogged time.Duration
	Service
}

// Service is sums over the transactions that have ended. They only grow.
type Service struct {
	Served int64
	// Latency counts from when each was due, and Busy from when a connection took it. Late is the driver's own delay in sending it.
	LatencySeconds, BusySeconds, LateSeconds float64
	// LogLatency sums the logarithms of the latencies in milliseconds.
	LogLatency float64
}

// Since is what has been added to an earlier one.
func (s Service) Since(earlier Service) Service {
	return Service{
		Served: s.Served - earlier.Served, LatencySeconds: s.LatencySeconds - earlier.LatencySeconds,
		BusySeconds: s.BusySeconds - earlier.BusySeconds, LateSeconds: s.LateSeconds - earlier.LateSeconds,
		LogLatency: s.LogLatency - earlier.LogLatency,
	}
}

// MeanLatency is 0 if nothing was served.
func (s Service) MeanLatency() time.Duration {
	return time.Duration(s.LatencySeconds / float64(max(s.Served, 1)) * float64(time.Second))
}

// Saturated says that a window, which has lasted for a span, is not keeping up. Its connections have had no
// rest in its later half, and it has fallen further behind than a queue that only just keeps up would wander.
func (q Queue) Saturated(span time.Duration) bool {
	const leastShortfall = 0.02
	arrivals := float64(q.Rate) * span.Seconds()
	return q.Rate > 0 && q.Backlogged >= span/2 && q.Behind.Seconds() > span.Seconds()*max(leastShortfall, min(countingNoise(arrivals), 0.5))
}

// Unserved says why the latencies of a window would leave out its worst, as those transactions have not ended yet, or is "".
// It takes the window's service.
func (q Queue) Unserved(served Service) string {
	// So small a share cannot move the 99th percentile, and so short a wait is like any other.
	const share, waits = 0.005, 4
	waiting := q.Behind.Seconds() * float64(q.Rate)
	if waiting > max(1, share*float64(served.Served)) && q.Behind > waits*served.MeanLatency() {
		return fmt.Sprintf("the window ended %v behind its arrivals", q.Behind.Round(time.Millisecond))
	}
	return ""
}

// FixedWindow judges an open loop by readings that cut a window of a fixed length into like parts. With a fault, its
// latency would depend on that length. A doubt is as for any fixed window. Each is "" if there is none.
func FixedWindow(bounds []Reading) (fault, doubt string) {
	const growth = 1.5
	first, last := bounds[0], bounds[len(bounds)-1]
	means := typicalLatencies(bounds)
	early, late := stat.Mean(means[:len(means)/2], nil), stat.Mean(means[len(means)/2:], nil)
	switch {
	case last.Queue.Backlogged >= last.At.Sub(first.At)/2:
		fault = "the connections never caught up with the arrivals in the later half of the window"
	case late > growth*early && late-early > noiseOfHalves(means):
		fault = fmt.Sprintf("the typical latency rose from %.2f ms in the first half of the window to %.2f in the second", early, late)
	}
	return cmp.Or(fault, last.Queue.Unserved(last.Queue.Since(first.Queue.Service))), latencyDoubt(bounds, usable)
}

// typicalLatencies is the geometric mean, in milliseconds, between each two readings. One short stall can
// double an arithmetic mean, which would then not hold still in any window. A part in which nothing ended has that of the whole.
func typicalLatencies(bounds []Reading) (means []float64) {
	for i, end := range bounds[1:] {
		part := end.Queue.Since(bounds[i].Queue.Service)
		if part.Served == 0 {
			part = bounds[len(bounds)-1].Queue.Since(bounds[0].Queue.Service)
		}
		means = append(means, math.Exp(part.LogLatency/float64(max(part.Served, 1))))
	}
	return means
}

// latencyDoubt says why the latency between some readings misses a bar, or "" if it does not. At an arrival
// rate the throughput is flat whatever the server does, so a change shows only here.
func latencyDoubt(bounds []Reading, b bar) string {
	// Queueing makes a latency about twice as noisy as a throughput.
	const noisier = 2
	first, last := bounds[0].Queue, bounds[len(bounds)-1].Queue
	if unserved := last.Unserved(last.Since(first.Service)); unserved != "" {
		return unserved
	}
	if last.Backlogged >= bounds[len(bounds)-1].At.Sub(bounds[0].At)/2 {
		return "the connections have not caught up with the arrivals"
	}
	means := typicalLatencies(bounds)
	mean, deviation := stat.MeanStdDev(means, nil)
	if stat.StdErr(deviation, float64(len(means))) > noisier*float64(b.stdErr)*mean {
		return fmt.Sprintf("the typical latency moved through %.2f ms", means)
	}
	early, late := stat.Mean(means[:len(means)/2], nil), stat.Mean(means[len(means)/2:], nil)
	if math.Abs(late-early) > max(2*float64(b.stdErr)*mean, noiseOfHalves(means)) {
		return fmt.Sprintf("the typical latency went from %.2f ms in the first half to %.2f in the second", early, late)
	}
	return ""
}
