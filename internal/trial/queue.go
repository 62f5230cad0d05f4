package trial

import (
	"fmt"
	"maps"
	"time"

	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/steady"
	"harness/internal/workload"
)

// judgeQueue is for an open loop. It notes how much of its capacity the run took, and returns a fault, with no
// latency left among the metrics, unless the run kept up.
func (s *loadSteps) judgeQueue() error {
	w, span := s.window, s.window.closed.Sub(s.window.opened)
	q, served := w.lastQueue, w.lastQueue.Since(w.firstQueue.Service)
	if q.Rate == 0 {
		return nil
	}
	var fault *record.Fault
	if q.Saturated(span) {
		// The run got through only the arrivals of this much of its window.
		const most = 1000
		s.result.Utilisation = quantity.Fraction(span.Seconds() / max((span-q.Behind).Seconds(), span.Seconds()/most))
		fault = &record.Fault{Kind: record.Saturated, Reason: fmt.Sprintf(
			"it kept up with only %.4g of %v, and fell %v behind", float64(served.Served)/span.Seconds(), q.Rate, q.Behind.Round(time.Millisecond))}
	} else if w.unserved != "" {
		fault = &record.Fault{Kind: record.NoSteadyMean, Reason: w.unserved + ", so the latency depends on the window's length; use duration: auto"}
	}
	if fault != nil {
		s.dropLatencies()
		return fault
	}
	const least, most = 0.001, 0.99
	occupied := served.BusySeconds / span.Seconds() / float64(q.Connections)
	s.result.Utilisation = quantity.Fraction(min(max(occupied, s.actuators.fullest(s.result.Run), hostShare(s.result.Use, s.cores), least), most))
	return nil
}

// dropLatencies is for a window whose latencies would only measure its own length.
func (s *loadSteps) dropLatencies() {
	counts := &s.window.counts
	untimed := func(l record.Latency) record.Latency {
		return record.Latency{Transaction: l.Transaction, Count: l.Count}
	}
	counts.Mix = untimed(counts.Mix)
	for i, latency := range counts.Latencies {
		counts.Latencies[i] = untimed(latency)
	}
	metrics := s.result.Metrics
	s.noteCounts()
	maps.DeleteFunc(metrics, func(name string, _ float64) bool { return workload.IsLatency(name) })
	s.result.Metrics = metrics
}

// hostShare is the part that the server and its driver took of the CPU that other processes left.
func hostShare(use record.Use, cores int) float64 {
	return float64((use.CPU + use.HarnessCPU) / max(quantity.Cores(cores)-use.OtherCPU, 1))
}

// driverLimit is the fault of a run whose figures are those of the driver, and not of the server.
func driverLimit(run record.Run, q steady.Queue, served steady.Service, cores int) error {
	// A timer of the kernel's is late by a small part of this.
	const punctual, share = time.Millisecond, 0.2
	use := run.Use
	late := time.Duration(served.LateSeconds / float64(max(served.Served, 1)) * float64(time.Second))
	if late > punctual && served.LateSeconds > share*served.LatencySeconds {
		return record.Invalidate(fmt.Sprintf("the driver sent transactions %v late on average, of a latency of %v; leave it more CPU, by stopping other work or limiting the server's",
			late.Round(10*time.Microsecond), served.MeanLatency().Round(10*time.Microsecond)))
	}
	unlimited := run.Bottleneck == record.NoBottleneck || run.Bottleneck == record.HostCPU
	available := min(quantity.Cores(q.Connections), quantity.Cores(cores)-use.CPU-use.OtherCPU)
	if unlimited && use.Span >= time.Second && use.HarnessCPU > max(use.CPU, 0.5) && use.HarnessCPU >= binding*available {
		return record.Invalidate(fmt.Sprintf("the driver was the limit, with %.2f cores against the server's %.2f; limit the server's cpu, lower the rate, or give each transaction more work",
			use.HarnessCPU, use.CPU))
	}
	return nil
}
