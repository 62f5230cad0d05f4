package results

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"harness/internal/quantity"
	"harness/internal/record"
)

func TestIntervalsCoverWhenRunsShareBoots(t *testing.T) {
	const draws, runs, within = 2000, 6, 0.02
	random := rand.New(rand.NewPCG(1, 2))
	for _, perBoot := range []int{1, 3, runs} {
		covered, variance, squares := 0, 0.0, 0.0
		for range draws {
			var accepted acceptedRuns
			var shared float64
			for i := range runs {
				if i%perBoot == 0 {
					shared = betweenBoots * random.NormFloat64()
				}
				accepted = append(accepted, measurement{value: 1 + shared + within*random.NormFloat64(), boot: fmt.Sprint(i / perBoot)})
			}
			sample := accepted.summarize(nil)
			variance, squares = variance+sample.StdErr*sample.StdErr, squares+(sample.Mean-1)*(sample.Mean-1)
			if math.Abs(sample.Mean-1) <= sample.CI95() {
				covered++
			}
		}
		if ratio := math.Sqrt(variance / squares); covered < 0.93*draws || math.Abs(ratio-1) > 0.05 {
			t.Errorf("%d runs a boot: %d of %d intervals cover, and the standard error is %.2f times the true one", perBoot, covered, draws, ratio)
		}
	}
}

func TestRunsOfOneBootWidenTheirSample(t *testing.T) {
	stdErr := func(firstBoot, secondBoot string) float64 {
		first, second := sound(1, 10), sound(1, 10.1)
		first.Boot.ID, second.Boot.ID = firstBoot, secondBoot
		return replay(t, rules(2, 2), first, second).Samples()[0].StdErr
	}
	if none, apart, together := stdErr("", ""), stdErr("a", "b"), stdErr("a", "a"); none != apart || together <= apart {
		t.Errorf("%v with no boots, %v with two and %v with one", none, apart, together)
	}
}

func TestAFreshServersSmallerMemoryIsNoOutlier(t *testing.T) {
	var runs []record.Run
	for i := range 8 {
		run := sound(1, 10)
		run.Boot, run.Use.HostMemory = record.Boot{ID: "a", Position: i + 1}, quantity.GiB
		runs = append(runs, run)
	}
	runs[0].Use.HostMemory /= 2
	if p := replay(t, rules(8, 8), runs...).Progress(1); p.Accepted != 8 {
		t.Errorf("%+v", p)
	}
}
