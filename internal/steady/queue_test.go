package steady

import (
	"math"
	"strings"
	"testing"
	"time"
)

// paced reads an open loop that serves 100 a second, with a latency in milliseconds.
func paced(latency func(second float64) float64) func(span time.Duration) Reading {
	now := Reading{At: time.Unix(0, 0), Queue: Queue{Rate: 100, Connections: 8}}
	return func(span time.Duration) Reading {
		count := int64(100 * span.Seconds())
		now.At, now.Commits = now.At.Add(span), now.Commits+count
		now.Queue.Served += count
		now.Queue.LogLatency += float64(count) * math.Log(latency(float64(now.At.Unix())))
		return now
	}
}

func TestAFlatThroughputDoesNotMakeALatencySteady(t *testing.T) {
	for name, test := range map[string]struct {
		latency func(second float64) float64
		// opened is the earliest second at which the window that counts may open.
		opened       int64
		doubt, fault string
	}{
		"steady":  {func(float64) float64 { return 5 }, 0, "", ""},
		"warming": {func(second float64) float64 { return 5 + 50*max(0, 5-second) }, 4, "", ""},
		"growing": {func(second float64) float64 { return 5 + second }, 0, "the typical latency", "the typical latency rose"},
	} {
		read := paced(test.latency)
		opened := read(0)
		w := NewWindow(opened, 0, 2*time.Minute)
		for step := Continue; step != Close; {
			now := read(w.Wait())
			if step = w.Observe(now); step == Reopen {
				opened = now
			}
		}
		if !strings.HasPrefix(w.Doubt(), test.doubt) || (w.Doubt() == "") != (test.doubt == "") || opened.At.Unix() < test.opened {
			t.Errorf("%s: the window opened at %d s, and ends with %q", name, opened.At.Unix(), w.Doubt())
		}

		read = paced(test.latency)
		bounds := []Reading{read(0)}
		for range Parts {
			bounds = append(bounds, read(4*time.Second))
		}
		if fault, _ := FixedWindow(bounds); !strings.HasPrefix(fault, test.fault) || (fault == "") != (test.fault == "") {
			t.Errorf("%s: a fixed window ends with %q", name, fault)
		}
	}
}
