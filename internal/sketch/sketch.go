// Package sketch reduces a run's traces to a byte a second, which is all that a
// chart can show. It imports nothing else from the project.
package sketch

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Run is the traces of one run. Those that it lacks are empty.
type Run struct {
	// Warmup and Orders are New-Orders a second, before and in the measuring window.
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

// Parse reads a record.Detail as the store encodes it. A long campaign has
// hundreds of megabytes of them, which encoding/json reads several times slower.
func Parse(detail []byte) (Run, error) {
	var warmup, orders, cpu, other, read, write, memory []float64
	// into takes every number up to the next key, which covers a list of them.
	var into *[]float64
	for field := range bytes.SplitSeq(detail, []byte(",")) {
		if colon := bytes.LastIndexByte(field, ':'); colon > 0 {
			key := field[:colon-1]
			switch string(key[bytes.LastIndexByte(key, '"')+1:]) {
			case "warmup_series":
				into = &warmup
			case "series":
				into = &orders
			case "cores":
				into = &cpu
			case "other_cores":
				into = &other
			case "read_bytes_per_s":
				into = &read
			case "write_bytes_per_s":
				into = &write
			case "memory_bytes":
				into = &memory
			default:
				into = nil
			}
			field = field[colon+1:]
		}
		if into == nil {
			continue
		}
		if field = bytes.Trim(field, "[]}"); len(field) == 0 || string(field) == "null" {
			continue
		}
		value, err := strconv.ParseFloat(string(field), 64)
		if err != nil {
			return Run{}, fmt.Errorf("a trace is damaged: %w", err)
		}
		*into = append(*into, value)
	}
	return Run{Pack(warmup), Pack(orders), Pack(cpu), Pack(other), Pack(read), Pack(write), Pack(memory)}, nil
}
