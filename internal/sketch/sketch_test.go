package sketch

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"harness/internal/collector"
	"harness/internal/record"
	"harness/internal/tpcc"
)

func column[T any](rows []T, value func(T) float64) Series {
	var values []float64
	for _, row := range rows {
		values = append(values, value(row))
	}
	return Pack(values)
}

// Every field is drawn, so one that is added under a name that Parse mistakes fails here.
func TestParseAgreesWithTheEncoder(t *testing.T) {
	details := rapid.Make[record.Detail]()
	rapid.Check(t, func(t *rapid.T) {
		detail := details.Draw(t, "detail")
		count := func(n int64) float64 { return float64(n) }
		want := Run{
			Warmup:   column(detail.WarmupSeries, count),
			CPU:      column(detail.Trace, func(u collector.Use) float64 { return float64(u.CPU) }),
			OtherCPU: column(detail.Trace, func(u collector.Use) float64 { return float64(u.OtherCPU) }),
			Read:     column(detail.Trace, func(u collector.Use) float64 { return float64(u.Read) }),
			Write:    column(detail.Trace, func(u collector.Use) float64 { return float64(u.Write) }),
			Memory:   column(detail.Trace, func(u collector.Use) float64 { return float64(u.Memory) }),
		}
		if detail.TPCC != nil {
			want.Orders = column(detail.TPCC.Series, count)
			for i := range detail.TPCC.Latencies {
				detail.TPCC.Latencies[i].Transaction = tpcc.NewOrder.String()
			}
		}
		encoded, err := json.Marshal(detail)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Parse(encoded)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

func TestASketchStaysNearItsTrace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(0, 1e12), 1, 20).Draw(t, "values")
		count := rapid.IntRange(1, 5).Draw(t, "count")
		s := Pack(values).Coarsen(count)
		if len(s.Levels) != (len(values)+count-1)/count {
			t.Fatalf("%d levels", len(s.Levels))
		}
		for i, level := range s.Levels {
			group, mean := values[i*count:min(len(values), (i+1)*count)], 0.0
			for _, value := range group {
				mean += value / float64(len(group))
			}
			if got := s.Peak * float64(level) / 255; math.Abs(got-mean) > s.Peak/254+1e-300 {
				t.Fatalf("%v became %v", group, got)
			}
		}
	})
}
