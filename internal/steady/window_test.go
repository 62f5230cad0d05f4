package steady

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"harness/internal/quantity"
)

const (
	logSize      = 80 * mib
	logPerCommit = 15 * quantity.KiB
	writeLimit   = quantity.Bandwidth(2 * mib)
)

// A server gives its rate of commits a second and its debt, some seconds after the warm-up.
type server func(second float64) (rate float64, debt Debt)

func withoutDebt(rate func(second float64) float64) server {
	return func(second float64) (float64, Debt) { return rate(second), Debt{Age: 8 * mib, MaxAge: logSize} }
}

func flat(rate float64) server { return withoutDebt(func(float64) float64 { return rate }) }

// checkpointing runs at 100 a second until its log is full, then at 3 a second while it flushes.
func checkpointing(burst, stall, start float64) server {
	return func(second float64) (float64, Debt) {
		phase := math.Mod(start+second, burst+stall)
		debt := Debt{Age: quantity.Bytes((0.1 + 0.8*min(1, phase/burst)) * float64(logSize)), MaxAge: logSize, Dirty: 110 * mib}
		if phase < burst {
			return 100, debt
		}
		return 3, debt
	}
}

type outcome struct {
	rate  float64
	took  time.Duration
	doubt string
}

// measure runs a window to its close. Commits arrive at random.
func measure(s server, seed uint64, longest time.Duration) outcome {
	const tick = 100 * time.Millisecond
	source, start := rand.NewPCG(seed, 0), time.Unix(0, 0)
	now := Reading{At: start}
	_, now.Debt = s(0)
	w, opened := NewWindow(now, writeLimit, longest), now
	for {
		before := now.At
		for until := now.At.Add(w.Wait()); now.At.Before(until); now.At = now.At.Add(tick) {
			var rate float64
			rate, now.Debt = s(now.At.Sub(start).Seconds())
			if rate > 0 {
				now.Commits += int64(distuv.Poisson{Lambda: rate * tick.Seconds(), Src: source}.Rand())
			}
		}
		// A log that is full keeps the write limit busy.
		if now.Debt.Age >= 88*logSize/100 && now.Debt.Dirty > 100*mib {
			now.Written += quantity.Bytes(float64(writeLimit) * now.At.Sub(before).Seconds())
		}
		now.Logged = quantity.Bytes(now.Commits) * logPerCommit
		switch w.Observe(now) {
		case Continue:
		case Reopen:
			opened = now
		case Close:
			return outcome{float64(now.Commits-opened.Commits) / now.At.Sub(opened.At).Seconds(), now.At.Sub(start), w.Doubt()}
		}
	}
}

func TestWindowFindsTheLongRunMean(t *testing.T) {
	const seeds, longest = 100, 10 * time.Minute
	for name, c := range map[string]struct {
		server server
		mean   float64
		// took bounds the mean time.
		took time.Duration
	}{
		"busy":                      {flat(100), 100, 17 * time.Second},
		"slow":                      {flat(10), 10, 40 * time.Second},
		"few commits":               {flat(0.8), 0.8, 7 * time.Minute},
		"the end of a warm-up":      {withoutDebt(func(second float64) float64 { return 20 + 200*math.Exp(-second/3) }), 20, 80 * time.Second},
		"a ramp":                    {withoutDebt(func(second float64) float64 { return 20 + 2*min(second, 40) }), 100, 3 * time.Minute},
		"a short cycle":             {withoutDebt(func(second float64) float64 { return 50 + 45*math.Sin(second/3) }), 50, 3 * time.Minute},
		"bursts of flushing":        {withoutDebt(func(second float64) float64 { return 11 + 10*math.Sin(second*0.7) }), 11, 90 * time.Second},
		"checkpoints, from a burst": {checkpointing(45, 105, 10), (45*100 + 105*3) / 150.0, 9 * time.Minute},
		"checkpoints, from a stall": {checkpointing(45, 105, 50), (45*100 + 105*3) / 150.0, longest},
		"quick checkpoints":         {checkpointing(40, 20, 0), (40*100 + 20*3) / 60.0, 4 * time.Minute},
		"timed checkpoints": {func(second float64) (float64, Debt) {
			phase := math.Mod(second, 300) / 300
			return 10 + 40*phase, Debt{Age: quantity.Bytes(phase * float64(logSize)), MaxAge: logSize, Dirty: 110 * mib, Timed: true}
		}, 30, 550 * time.Second},
		"timed checkpoints, after a warm-up that logged much": {func(second float64) (float64, Debt) {
			phase := math.Mod(second, 300) / 300
			debt := Debt{Age: quantity.Bytes(max(0.2, phase) * float64(logSize)), MaxAge: logSize, Dirty: 110 * mib, Period: 5 * time.Minute, Timed: phase > 0.2}
			return 50 - 40*phase, debt
		}, 30, 550 * time.Second},
		"few commits, and cheap timed checkpoints": {func(second float64) (float64, Debt) {
			phase := math.Mod(second, 300) / 300
			return 0.8, Debt{Age: quantity.Bytes(phase * float64(logSize)), MaxAge: logSize, Dirty: mib, Period: 5 * time.Minute, Timed: true}
		}, 0.8, 6 * time.Minute},
		"a log that fills at little cost": {func(second float64) (float64, Debt) {
			return 100, Debt{Age: quantity.Bytes(min(0.9, 0.7+second/50) * float64(logSize)), MaxAge: logSize, Dirty: 4 * mib}
		}, 100, 17 * time.Second},
		"a log that stays full": {func(float64) (float64, Debt) {
			return 50, Debt{Age: logSize, MaxAge: logSize, Dirty: 110 * mib}
		}, 50, 2 * time.Minute},
	} {
		var took time.Duration
		missed := 0
		for seed := range uint64(seeds) {
			got := measure(c.server, seed, longest)
			if got.doubt != "" || math.Abs(got.rate/c.mean-1) > 0.15 {
				missed++
			}
			took += got.took / seeds
		}
		t.Logf("%s: %d of %d missed, in %v on average", name, missed, seeds, took)
		if missed > seeds/20 || took > c.took {
			t.Errorf("%s: %d of %d windows were doubted or over 15%% off, and they took %v", name, missed, seeds, took)
		}
	}
}

func TestWindowDoubtsWhatItCannotMeasure(t *testing.T) {
	for want, s := range map[string]server{
		"0 commits in 2m0s are too few": flat(0),
		"are too few":                   flat(0.1),
		"did not go round":              checkpointing(45, 500, 10),
		"will fill in about": func(second float64) (float64, Debt) {
			return 100, Debt{Age: quantity.Bytes(second) * 3 * mib / 2, MaxAge: 10 * logSize, Dirty: 200 * mib}
		},
		"commits a second": withoutDebt(func(second float64) float64 { return 1000 * math.Exp(-second/40) }),
	} {
		for seed := range uint64(20) {
			if got := measure(s, seed, 2*time.Minute); !strings.Contains(got.doubt, want) || got.took != 2*time.Minute {
				t.Fatalf("seed %d gives %+v, not %q", seed, got, want)
			}
		}
	}
}

func TestShortCapStillGivesAWindow(t *testing.T) {
	if got := measure(flat(1000), 1, 4500*time.Millisecond); got.doubt != "" || got.took > 4500*time.Millisecond {
		t.Errorf("%+v", got)
	}
}
