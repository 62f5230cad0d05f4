package steady

import (
	"slices"
	"strings"
	"testing"
	"time"

	"harness/internal/quantity"
)

const mib = quantity.MiB

func TestWarm(t *testing.T) {
	for _, c := range []struct {
		cached []quantity.Bytes
		want   bool
	}{{[]quantity.Bytes{100}, false}, {[]quantity.Bytes{100, 150}, false}, {[]quantity.Bytes{100, 150, 152}, true}} {
		if Warm(c.cached) != c.want {
			t.Errorf("%v: want %v", c.cached, c.want)
		}
	}
}

func TestDrift(t *testing.T) {
	for name, c := range map[string]struct {
		series []int64
		flat   bool
	}{
		"plateau":         {[]int64{787, 862, 797, 759, 810, 790}, true},
		"ramp":            {[]int64{24, 49, 128, 312, 590, 787}, false},
		"collapse":        {[]int64{797, 759, 780, 393, 5, 10}, false},
		"stall in middle": {[]int64{800, 800, 0, 0, 800, 800}, false},
		"few but even":    {[]int64{1, 0, 2, 1, 0, 1, 2, 0, 1}, true},
		"one second":      {[]int64{500}, true},
		"nothing":         {slices.Repeat([]int64{0}, 9), false},
	} {
		if got := Drift(c.series, 0.1); (got == "") != c.flat {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestSparse(t *testing.T) {
	if Sparse(0, 0.15) == "" || Sparse(177, 0.15) == "" || Sparse(178, 0.15) != "" {
		t.Error("15% takes 178 events")
	}
}

func TestUnsustainable(t *testing.T) {
	debt := func(age, dirty quantity.Bytes) Debt {
		return Debt{Age: age * mib, MaxAge: 80 * mib, Dirty: dirty * mib}
	}
	for name, c := range map[string]struct {
		before, after Debt
		used, limit   quantity.Bytes
		want          string
	}{
		"a large pool's log fills under a low limit":          {debt(20, 100), debt(30, 110), 1, 2, "redo log will fill in about 50 s"},
		"the same with bandwidth to spare":                    {debt(20, 100), debt(30, 110), 1, 48, ""},
		"a burst of flushing stalls commits that need little": {debt(20, 100), debt(30, 110), 1, 16, "redo log will fill"},
		"the same with no limit":                              {debt(20, 100), debt(30, 110), 1, 0, ""},
		"a small pool has little to flush":                    {debt(5, 4), debt(6, 4), 4, 4, ""},
		"a full log is already holding it back":               {debt(78, 100), debt(78, 100), 2, 2, ""},
		"old debt is being paid off":                          {debt(40, 50), debt(35, 40), 2, 2, "dirtied earlier"},
	} {
		got := Writes{c.before, c.after, 10 * time.Second, quantity.Bandwidth(c.used * mib), quantity.Bandwidth(c.limit * mib)}.Unsustainable()
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: %q", name, got)
		}
	}
}
