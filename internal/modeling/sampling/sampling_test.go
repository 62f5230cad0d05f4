package sampling

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/auto"
	"harness/internal/record"
)

func throughput(c dataset.Config, disk float64) float64 {
	return 100 / (1/(disk*c["io"].Float()*math.Sqrt(c["pool"].Float())) + 0.2/c["cpu"].Float())
}

func faster(c dataset.Config) float64 { return 1.5 * throughput(c, 2) }

// problem has the given number of levels of each parameter, and no samples.
func problem(cpu, io, pool int) modeling.Problem {
	space := dataset.Space{{Name: "cpu"}, {Name: "io"}, {Name: "pool"}}
	for k, count := range []int{cpu, io, pool} {
		for i := range count {
			space[k].Levels = append(space[k].Levels, dataset.Number(math.Pow(16, float64(i)/float64(count-1))))
		}
	}
	p := modeling.Problem{Params: space.Names(), Space: space.Configs(), Legacy: make([]dataset.Dataset, 1)}
	for _, c := range p.Space {
		p.Legacy[0].Samples = append(p.Legacy[0].Samples, dataset.Sample{Config: c, Mean: throughput(c, 1)})
	}
	return p
}

func next(t testing.TB, p modeling.Problem, r Request) Advice {
	t.Helper()
	advice, err := Next(p, r)
	if err != nil {
		t.Fatal(err)
	}
	return advice
}

// campaign samples until told to stop, with three runs of the given relative noise.
func campaign(t *testing.T, p *modeling.Problem, r Request, truth func(dataset.Config) float64, noise float64) Advice {
	t.Helper()
	random, seen := rand.New(rand.NewPCG(1, 1)), map[string]bool{}
	for {
		advice := next(t, *p, r)
		if advice.Stop != "" {
			return advice
		}
		if seen[advice.Config.Key()] {
			t.Fatalf("%s was chosen twice", advice.Config)
		}
		seen[advice.Config.Key()] = true
		runs := make([]float64, 3)
		for i := range runs {
			runs[i] = truth(advice.Config) * (1 + noise*random.NormFloat64())
		}
		p.Samples = append(p.Samples, dataset.Summarize(advice.Config, runs))
	}
}

func TestTargetMetIsTrue(t *testing.T) {
	p := problem(4, 3, 3)
	advice := campaign(t, &p, Request{TargetError: 0.1}, faster, 0.05)
	if advice.Stop != record.TargetMet || len(p.Samples) > 15 || advice.Config == nil {
		t.Fatalf("after %d samples: %+v", len(p.Samples), advice)
	}
	surface, err := auto.Predict(p)
	if err != nil {
		t.Fatal(err)
	}
	mape := 0.0
	for i, c := range p.Space {
		mape += math.Abs(surface.Predictions[i].Value/faster(c)-1) / float64(len(p.Space))
	}
	if mape > 0.1 {
		t.Errorf("the true error is %.3f", mape)
	}
	if tighter := next(t, p, Request{TargetError: 0.001}); tighter.Stop != "" {
		t.Errorf("a tighter target stops with %q", tighter.Stop)
	}
}

func TestNoClaimAboutAnErraticTarget(t *testing.T) {
	p, random := problem(4, 3, 3), rand.New(rand.NewPCG(2, 2))
	erratic := func(dataset.Config) float64 { return math.Exp(random.NormFloat64()) }
	advice := campaign(t, &p, Request{TargetError: 0.15, Candidates: slices.Concat(p.Space[:4], p.Space[13:17], p.Space[22:24], p.Space[33:])}, erratic, 0)
	if advice.Stop != record.AllMeasured || advice.Config != nil || advice.Estimate.High < 0.3 || len(advice.Warnings) == 0 {
		t.Errorf("got %+v", advice)
	}
}

func TestMeasuredSpaceIsKnownToItsNoise(t *testing.T) {
	p := problem(2, 2, 2)
	p.Legacy = nil
	advice := campaign(t, &p, Request{TargetError: 0.001}, faster, 0.1)
	if got := advice.Estimate.Likely; advice.Stop != record.AllMeasured || got < 0.02 || got > 0.08 {
		t.Errorf("stopped with %q at %v, want about 4.6%%", advice.Stop, got)
	}
	if got := next(t, p, Request{TargetError: 0.1}).Stop; got != record.TargetMet {
		t.Errorf("a target above the noise stops with %q", got)
	}
}

func TestOrderChangesNoAdvice(t *testing.T) {
	for _, sampler := range []Sampler{Variance, Bins} {
		p, q := problem(3, 3, 3), problem(3, 3, 3)
		slices.Reverse(q.Params)
		slices.Reverse(q.Space)
		slices.Reverse(q.Legacy[0].Samples)
		for range 4 {
			advice := next(t, p, Request{Sampler: sampler})
			if got := next(t, q, Request{Sampler: sampler}); got.Config.Key() != advice.Config.Key() {
				t.Fatalf("%s chose %s, then %s", sampler, advice.Config, got.Config)
			}
			p.Samples = append(p.Samples, dataset.Sample{Config: advice.Config, Mean: faster(advice.Config)})
			q.Samples = p.Samples
		}
	}
}

func TestBinsStopOnAPlateau(t *testing.T) {
	p := problem(4, 3, 3)
	if advice := campaign(t, &p, Request{Sampler: Bins}, faster, 0.1); advice.Stop != record.Plateau {
		t.Errorf("after %d samples: %+v", len(p.Samples), advice)
	}
}

func TestBinChances(t *testing.T) {
	// The bins' mean squared errors are 2 and 6.
	got := binChances([]float64{0, 0.5, 10}, []float64{1, 3, 6})
	if diff := cmp.Diff([]float64{0.125, 0.125, 0.75}, got, cmpopts.EquateApprox(1e-12, 0)); diff != "" {
		t.Error(diff)
	}
}

func TestRefusals(t *testing.T) {
	for _, r := range []Request{
		{Sampler: "best"},
		{TargetError: -1},
		{Sampler: Bins, Packing: &PackingGoal{}},
		{Candidates: []dataset.Config{{"cpu": dataset.Number(99)}}},
		{Pending: []dataset.Config{{"cpu": dataset.Number(99)}}},
	} {
		if _, err := Next(problem(2, 2, 2), r); err == nil {
			t.Errorf("%+v was accepted", r)
		}
	}
}

func BenchmarkNext(b *testing.B) {
	for _, size := range []struct{ cpu, io, pool, samples int }{{5, 7, 11, 20}, {5, 7, 11, 100}, {10, 35, 11, 100}, {40, 50, 50, 20}, {10, 35, 11, 2000}} {
		p := problem(size.cpu, size.io, size.pool)
		for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(p.Space))[:size.samples] {
			p.Samples = append(p.Samples, dataset.Sample{Config: p.Space[i], Mean: faster(p.Space[i])})
		}
		b.Run(fmt.Sprintf("configurations=%d/samples=%d", len(p.Space), size.samples), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				next(b, p, Request{TargetError: 0.1})
			}
		})
	}
}
