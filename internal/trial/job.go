package trial

import (
	"cmp"
	"context"

	"harness/internal/collector"
	"harness/internal/quantity"
	"harness/internal/workload"
)

// jobSteps measures a workload that runs to its end. Its window is its whole life.
type jobSteps struct {
	*trial
	job workload.Job
}

func (s jobSteps) settle(ctx context.Context) error {
	if s.company != nil {
		select {
		case <-s.company.ready():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return s.actuators.limit()
}

// A jobWindow traces the actuators while a job runs.
type jobWindow struct {
	actuators actuators
	// tracing is nil while the window is not open.
	tracing *collector.Collector
	trace   collector.Trace
	err     error
}

func (w *jobWindow) Open() { w.tracing = w.actuators.trace() }

func (w *jobWindow) Close() {
	if w.tracing != nil {
		w.trace, w.err = w.tracing.Stop()
		w.tracing = nil
	}
}

func (s jobSteps) measure(ctx context.Context) (collector.Trace, error) {
	w := &jobWindow{actuators: s.actuators}
	client, err := s.job.Run(ctx, w)
	w.Close()
	if client > 0 {
		// The client is part of the workload, not a disturbance to it.
		mean := &w.trace.Mean
		share := quantity.Cores(client.Seconds() / mean.Span.Seconds())
		mean.HarnessCPU, mean.OtherCPU = mean.HarnessCPU+share, max(0, mean.OtherCPU-share)
	}
	return w.trace, cmp.Or(err, w.err)
}

func (s jobSteps) finish(ctx context.Context, trace collector.Trace, proof error) error {
	report, err := s.job.Finish(ctx, trace)
	s.result.Metrics, s.result.Units = report.Metrics, report.Units
	return cmp.Or(err, escapedWrites(report.Writer, report.Dirtied, s.actuators.storage(), trace), proof)
}
