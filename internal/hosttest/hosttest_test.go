package hosttest

import (
	"math"
	"testing"
)

// A recorder notes a failure instead of failing.
type recorder struct {
	testing.TB
	failed bool
}

func (r *recorder) Errorf(string, ...any) { r.failed = true }

func TestNearPassesOnlyANumberThatIsNear(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		got, want float64
		near      bool
	}{
		{105, 100, true}, {-105, -100, true}, {0, 0, true}, {111, 100, false}, {89, 100, false},
		{nan, 100, false}, {100, nan, false}, {nan, nan, false}, {inf, 100, false}, {100, inf, false}, {inf, inf, false},
	} {
		r := &recorder{TB: t}
		if Near(r, "it", c.got, c.want, 0.1); r.failed == c.near {
			t.Errorf("%+v", c)
		}
	}
}
