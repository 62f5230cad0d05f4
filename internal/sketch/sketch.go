// Package sketch reduces a run's traces to a byte a second, which is all that a
// chart can show. Of the project it imports only record.
package sketch

import (
	"math"
	"slices"

	"harness/internal/record"
)

// Run is the traces of one run. Those that it lacks are empty.
type Run struct {
	// Warmup and Orders are commits a second, before and in the measuring window.
	Warmup Series `json:"warmup_orders,omitzero"`
	Orders Series `json:"orders,omitzero"`
	// CPU is the workload's, and OtherCPU that of all but the workload and the harness.
	CPU      Series `json:"cores,omitzero"`
	OtherCPU Series `json:"other_cores,omitzero"`
	Read     Series `json:"read_bytes_per_s,omitzero"`
	Write    Series `json:"write_bytes_per_s,omitzero"`
	Memory   Series `json:"memory_bytes,omitzero"`
}

// Series is values from 0 to Peak, each kept as a number of 255ths of it.
type Series struct {
	Peak   float64 `json:"peak"`
	Levels []byte  `json:"levels"`
}

// Pack is wrong by at most a 510th of the largest value.
func Pack(values []float64) Series {
	if len(values) == 0 {
		return Series{}
	}
	s := Series{Peak: max(0, slices.Max(values)), Levels: make([]byte, len(values))}
	for i, value := range values {
		if value > 0 {
			s.Levels[i] = byte(math.Round(math.MaxUint8 * (value / s.Peak)))
		}
	}
	return s
}

// Coarsen replaces every so many values by their mean.
func (s Series) Coarsen(count int) Series {
	coarse := Series{Peak: s.Peak, Levels: make([]byte, 0, len(s.Levels)/count+1)}
	for group := range slices.Chunk(s.Levels, count) {
		sum := len(group) / 2
		for _, level := range group {
			sum += int(level)
		}
		coarse.Levels = append(coarse.Levels, byte(sum/len(group)))
	}
	return coarse
}

// Of sketches a run's detail.
func Of(detail record.Detail) Run {
	count := func(n int64) float64 { return float64(n) }
	run := Run{
		Warmup:   column(detail.WarmupSeries, count),
		CPU:      column(detail.Trace, func(u record.Use) float64 { return float64(u.CPU) }),
		OtherCPU: column(detail.Trace, func(u record.Use) float64 { return float64(u.OtherCPU) }),
		Read:     column(detail.Trace, func(u record.Use) float64 { return float64(u.Read) }),
		Write:    column(detail.Trace, func(u record.Use) float64 { return float64(u.Write) }),
		Memory:   column(detail.Trace, func(u record.Use) float64 { return float64(u.Memory) }),
	}
	if detail.TPCC != nil {
		run.Orders = column(detail.TPCC.Series, count)
	}
	if detail.Load != nil {
		run.Orders = column(detail.Load.Series, count)
	}
	return run
}

func column[T any](rows []T, value func(T) float64) Series {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return Pack(values)
}
