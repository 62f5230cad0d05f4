package sampling

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"harness/internal/dataset"
	"harness/internal/modeling/auto"
	"harness/internal/record"
)

func TestAnEasyTransferIsClaimedEarlyAndEstimatedFromTheFirstSample(t *testing.T) {
	t.Parallel()
	p := problem(4, 3, 3)
	for advice := next(t, p, Request{TargetError: 0.1}); advice.Stop != record.TargetMet; {
		p.Samples = append(p.Samples, dataset.Sample{Config: advice.Config, Mean: 2 * throughput(advice.Config, 1), Runs: 1})
		advice = next(t, p, Request{TargetError: 0.1})
		if e := advice.Estimate; e == nil || !(0 < e.Low && e.Low < e.Likely && e.Likely < e.High) || e.Provisional != (len(p.Samples) < MinSamples) {
			t.Fatalf("after %d samples the estimate is %+v", len(p.Samples), e)
		}
	}
	if len(p.Samples) < MinSamples || len(p.Samples) > 7 {
		t.Errorf("an exact multiple took %d samples", len(p.Samples))
	}
}

func TestNothingIsClaimedWhereTheSamplesCannotSpeak(t *testing.T) {
	truth := func(c dataset.Config) float64 { return 2 * throughput(c, 1) * math.Sqrt(c["cpu"].Float()) }
	for want, sampled := range map[string]func(dataset.Config) bool{
		"another level than cpu=16": func(c dataset.Config) bool { return c["cpu"].Float() == 16 },
		"a high cpu with a low io":  func(c dataset.Config) bool { return c["cpu"] == c["io"] },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			p := problem(4, 4, 3)
			for _, c := range slices.DeleteFunc(slices.Clone(p.Space), func(c dataset.Config) bool { return !sampled(c) }) {
				p.Samples = append(p.Samples, dataset.Sample{Config: c, Mean: truth(c), Runs: 1})
			}
			advice := next(t, p, Request{TargetError: 0.1})
			if advice.Stop != "" || advice.Estimate != nil || sampled(advice.Config) || !strings.Contains(errors.Join(advice.Warnings...).Error(), want) {
				t.Errorf("got %+v", advice)
			}
			surface, err := auto.Predict(p)
			if err != nil {
				t.Fatal(err)
			}
			covered := 0
			for i, got := range surface.Predictions {
				if value := truth(p.Space[i]); got.Low <= value && value <= got.High {
					covered++
				}
			}
			if 10*covered < 7*len(p.Space) {
				t.Errorf("the intervals cover %d of %d", covered, len(p.Space))
			}
		})
	}
}

func TestZerosSupportNoClaim(t *testing.T) {
	t.Parallel()
	for _, last := range []float64{0, 399} {
		p := problem(3, 3, 3)
		for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(p.Space))[:12] {
			p.Samples = append(p.Samples, dataset.Sample{Config: p.Space[i], Runs: 1})
		}
		p.Samples[11].Mean = last
		if advice := next(t, p, Request{TargetError: 0.9}); advice.Stop != "" || (advice.Estimate == nil) != (last == 0) {
			t.Errorf("with a last sample of %v: %+v", last, advice)
		}
	}
}

func TestTwoSingleRunsSupportNoClaim(t *testing.T) {
	p := problem(2, 2, 2)
	p.Space = p.Space[:2]
	for _, c := range p.Space {
		p.Samples = append(p.Samples, dataset.Sample{Config: c, Mean: faster(c), Runs: 1})
	}
	if advice := next(t, p, Request{TargetError: 0.5}); advice.Stop != record.AllMeasured {
		t.Errorf("got %+v", advice)
	}
}

func TestATargetBelowTheNoiseIsCheckedOnlyWithRepeats(t *testing.T) {
	t.Parallel()
	const noise = 0.2
	single, repeated, random := problem(4, 4, 3), problem(4, 4, 3), rand.New(rand.NewPCG(1, 1))
	for _, i := range random.Perm(len(single.Space))[:30] {
		c := single.Space[i]
		run := func() float64 { return throughput(c, 1) * math.Exp(noise*random.NormFloat64()) }
		single.Samples = append(single.Samples, dataset.Summarize(c, []float64{run()}))
		repeated.Samples = append(repeated.Samples, dataset.Summarize(c, []float64{run(), run(), run(), run()}))
	}
	advice := next(t, single, Request{TargetError: 0.1})
	if advice.Stop != "" || len(advice.Warnings) != 1 || !strings.Contains(advice.Warnings[0].Error(), "cannot be checked") {
		t.Errorf("single runs: %+v", advice)
	}
	if advice := next(t, repeated, Request{TargetError: 0.1}); advice.Stop != record.TargetMet {
		t.Errorf("four runs each: %+v", advice.Estimate)
	}
}
