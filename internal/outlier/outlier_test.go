package outlier

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"harness/internal/quantity"
)

// clean draws runs whose three signals each have normal noise.
func clean(random *rand.Rand, n int, noise float64) []Observation {
	runs := make([]Observation, n)
	around := func(mean float64) float64 { return mean * (1 + noise*random.NormFloat64()) }
	for i := range runs {
		runs[i] = Observation{Metric: around(1000), HostCPU: quantity.Fraction(around(0.5)), HostMemory: quantity.Bytes(around(4e9))}
	}
	return runs
}

func rejected(reasons []string) int {
	return len(slices.DeleteFunc(slices.Clone(reasons), func(reason string) bool { return reason == "" }))
}

func TestCleanRunsAreRarelyRejected(t *testing.T) {
	const runs = 30_000
	for _, repeats := range []int{3, 5, 10, 11, 30} {
		for _, noise := range []float64{0.03, 0.15} {
			random, count := rand.New(rand.NewPCG(1, uint64(repeats))), 0
			for range runs / repeats {
				count += rejected(Filter(clean(random, repeats, noise)))
			}
			share := float64(count) / runs
			t.Logf("%d repeats, %.0f%% noise: %.2f%% rejected", repeats, 100*noise, 100*share)
			if share > 0.01 {
				t.Errorf("%d repeats: rejected %.2f%% of clean runs", repeats, 100*share)
			}
		}
	}
}

func TestHalvedRunAmongFiveIsCaught(t *testing.T) {
	const campaigns = 4000
	random, caught := rand.New(rand.NewPCG(2, 0)), 0
	for range campaigns {
		runs := clean(random, 5, 0.03)
		runs[2].Metric /= 2
		if strings.HasPrefix(Filter(runs)[2], "stage 1") {
			caught++
		}
	}
	t.Logf("caught %.1f%%", 100*float64(caught)/campaigns)
	if caught < campaigns*9/10 {
		t.Errorf("caught only %d of %d", caught, campaigns)
	}
}

func TestStageTwoCatchesWhatStageOneMisses(t *testing.T) {
	for name, disturb := range map[string]func(*Observation){
		"CPU":    func(o *Observation) { o.HostCPU = 0.95 },
		"memory": func(o *Observation) { o.HostMemory *= 2 },
	} {
		for _, repeats := range []int{5, 30} {
			runs := clean(rand.New(rand.NewPCG(3, 0)), repeats, 0.02)
			disturb(&runs[1])
			reasons := Filter(runs)
			if !strings.HasPrefix(reasons[1], "stage 2") || !strings.Contains(reasons[1], name) || rejected(reasons) != 1 {
				t.Errorf("%s among %d runs: %q", name, repeats, reasons)
			}
		}
	}
}

func TestTinyGapAmongFewRunsIsNoOutlier(t *testing.T) {
	runs := slices.Repeat([]Observation{{Metric: 100, HostCPU: 0.01, HostMemory: 1e9}}, 8)
	runs[0].HostMemory, runs[1].Metric, runs[2].HostCPU = 1.001e9, 101, 0.03
	if reasons := Filter(runs); rejected(reasons) > 0 {
		t.Error(reasons)
	}
}

func TestDisturbedRunsAreRejectedEvenWhenTheyAreMost(t *testing.T) {
	reasons := Filter([]Observation{{Metric: 70, Others: 0.5}, {Metric: 100, Others: 0.02}, {Metric: 71, Others: 0.45}, {Metric: 70, Others: 0.5}, {Metric: 71, Others: 0.5}})
	if reasons[1] != "" || rejected(reasons) != 4 {
		t.Errorf("%q", reasons)
	}
}

// thesisRule is section 4.2.1 written out directly.
func thesisRule(runs []Observation) []bool {
	out := make([]bool, len(runs))
	extreme := func(value func(Observation) float64) []bool {
		var n, sum, squares float64
		for i, run := range runs {
			if !out[i] {
				n, sum = n+1, sum+value(run)
			}
		}
		for i, run := range runs {
			if !out[i] {
				squares += math.Pow(value(run)-sum/n, 2)
			}
		}
		found := make([]bool, len(runs))
		for i, run := range runs {
			found[i] = out[i] || math.Abs(value(run)-sum/n)/math.Sqrt(squares/(n-1)) >= 3
		}
		return found
	}
	out = extreme(func(o Observation) float64 { return o.Metric })
	byCPU, byMemory := extreme(func(o Observation) float64 { return float64(o.HostCPU) }), extreme(func(o Observation) float64 { return float64(o.HostMemory) })
	for i := range out {
		out[i] = byCPU[i] || byMemory[i]
	}
	return out
}

// spiked draws runs of which some are far off in one signal.
func spiked(t *rapid.T, fewest int) []Observation {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	runs := clean(random, rapid.IntRange(fewest, 40).Draw(t, "runs"), rapid.SampledFrom([]float64{0.001, 0.05}).Draw(t, "noise"))
	runs[0].Metric *= 1 + random.Float64()/2
	runs[len(runs)/2].HostMemory += quantity.Bytes(random.IntN(1e9))
	runs[len(runs)-1].HostCPU *= quantity.Fraction(1 + random.Float64()/2)
	return runs
}

func TestFromElevenRunsItIsTheThesisRule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runs := spiked(t, 11)
		reasons := Filter(runs)
		for i, want := range thesisRule(runs) {
			if (reasons[i] != "") != want {
				t.Fatalf("run %d: %q, but the rule says %v", i, reasons[i], want)
			}
		}
	})
}

func TestOrderAndScaleDoNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runs := spiked(t, 1)
		want := Filter(runs)
		slices.Reverse(runs)
		for i := range runs {
			runs[i].Metric *= 0x1p-30
		}
		for i, reason := range Filter(runs) {
			if (reason == "") != (want[len(runs)-1-i] == "") {
				t.Fatalf("run %d changed its verdict", i)
			}
		}
	})
}
