package loadgen

import (
	"math"
	"slices"
	"testing"
	"time"

	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/steady"
)

// simulate has one connection serve arrivals for a span of imagined time. It returns the window and the queue at its end.
func simulate(rate quantity.Frequency, span time.Duration, seed uint64, service func(at time.Duration) time.Duration) (record.Window, steady.Queue) {
	start := time.Unix(1, 0)
	arrivals, counts := &queue{rate: rate, seed: seed}, &recorder{kinds: []Kind{{Counted: true}}}
	arrivals.begin(start)
	counts.reset(start)
	now := start
	for now.Sub(start) < span {
		e := ending{due: arrivals.take(now), started: now}
		if e.due.After(now) {
			e.started = e.due
		}
		now = e.started.Add(service(e.started.Sub(start)))
		counts.add(e, now)
	}
	q := steady.Queue{Rate: rate, Connections: 1}
	_, q.Service = counts.progress()
	q.Behind, q.Backlogged = arrivals.backlog(now)
	return counts.window(now), q
}

func tenMilliseconds(time.Duration) time.Duration { return 10 * time.Millisecond }

func TestGapsAreExponential(t *testing.T) {
	const count = 20_000
	gaps := make([]time.Duration, count)
	for n := range gaps {
		gaps[n] = Gap(100, 7, uint64(n))
	}
	slices.Sort(gaps)
	for _, share := range []float64{0.1, 0.5, 0.9, 0.99} {
		if got, want := gaps[int(share*count)].Seconds(), -math.Log1p(-share)/100; math.Abs(got/want-1) > 0.06 {
			t.Errorf("%v of the gaps are under %v s, want %v", share, got, want)
		}
	}
}

// By Pollaczek and Khinchine, the mean is the service time, times 1 + ρ/(2(1-ρ)).
func TestFixedServiceHasTheLatencyOfAnMD1Queue(t *testing.T) {
	for rate, want := range map[quantity.Frequency]record.Milliseconds{20: 11.25, 50: 15, 80: 30} {
		window, q := simulate(rate, time.Hour, 1, tenMilliseconds)
		if math.Abs(float64(window.Mix.Mean/want)-1) > 0.03 || q.Saturated(time.Hour) {
			t.Errorf("at %v the mean is %v ms, want %v", rate, window.Mix.Mean, want)
		}
	}
}

func TestOnlyAQueueThatCannotKeepUpIsSaturated(t *testing.T) {
	const span, draws = 16 * time.Second, 100
	for rate, want := range map[quantity.Frequency]int{50: 0, 90: 0, 120: draws, 150: draws, 10_000: draws} {
		got := 0
		for seed := range uint64(draws) {
			if _, q := simulate(rate, span, seed, tenMilliseconds); q.Saturated(span) {
				got++
			}
		}
		if got != want {
			t.Errorf("at %v, %d of %d windows are saturated", rate, got, draws)
		}
	}
}

func TestAStallCannotHide(t *testing.T) {
	const span = 20 * time.Second
	stalling := func(from time.Duration) func(time.Duration) time.Duration {
		return func(at time.Duration) time.Duration {
			if at >= from && at < from+time.Second {
				return from + time.Second - at
			}
			return time.Millisecond
		}
	}
	// Of the arrivals, one in twenty falls in the stall, so the worst hundredth waits for over 0.8 s.
	if window, q := simulate(100, span, 1, stalling(span/2)); window.Mix.P99 < 700 || window.Mix.P50 > 2 || q.Unserved(q.Service) != "" {
		t.Errorf("%+v", window.Mix)
	}
	if _, q := simulate(100, span, 1, stalling(span-time.Second)); q.Unserved(q.Service) == "" || q.Saturated(span) {
		t.Errorf("a window that ends in a stall passes, with %+v", q)
	}
}
