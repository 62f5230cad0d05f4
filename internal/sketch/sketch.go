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
	var run Run
	traces := [...]struct {
		key    string
		series *Series
		values []float64
	}{
		{key: `"warmup_series"`, series: &run.Warmup}, {key: `"series"`, series: &run.Orders},
		{key: `"cores"`, series: &run.CPU}, {key: `"other_cores"`, series: &run.OtherCPU},
		{key: `"read_bytes_per_s"`, series: &run.Read}, {key: `"write_bytes_per_s"`, series: &run.Write},
		{key: `"memory_bytes"`, series: &run.Memory},
	}
	for i := range traces {
		traces[i].values = make([]float64, 0, 256)
	}
	for colon := bytes.IndexByte(detail, ':'); colon >= 0; colon = bytes.IndexByte(detail, ':') {
		before := detail[:colon]
		detail = detail[colon+1:]
		for i := range traces {
			t := &traces[i]
			if start := colon - len(t.key); start < 0 || before[start] != '"' || string(before[start:]) != t.key {
				continue
			}
			var err error
			if t.values, err = appendNumbers(t.values, detail); err != nil {
				return Run{}, fmt.Errorf("the trace %s is damaged: %w", t.key, err)
			}
			break
		}
	}
	for _, t := range traces {
		*t.series = Pack(t.values)
	}
	return run, nil
}

// appendNumbers reads the number, the list of numbers or the null that a text begins with.
func appendNumbers(values []float64, text []byte) ([]float64, error) {
	text, isList := bytes.CutPrefix(text, []byte("["))
	for len(text) > 0 && text[0] != ']' && text[0] != 'n' {
		end := max(0, bytes.IndexAny(text, ",]}"))
		value, err := strconv.ParseFloat(string(text[:end]), 64)
		if values = append(values, value); err != nil || !isList || text[end] != ',' {
			return values, err
		}
		text = text[end+1:]
	}
	return values, nil
}
