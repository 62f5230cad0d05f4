package sketch

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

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
