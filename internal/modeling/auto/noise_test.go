package auto

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"harness/internal/dataset"
	"harness/internal/modeling"
)

func meanError(t *testing.T, p modeling.Problem, truth surface) (mape float64) {
	t.Helper()
	for i, got := range predict(t, p).Predictions {
		mape += math.Abs(got.Value/truth(p.Space[i])-1) / float64(len(p.Space))
	}
	return mape
}

// noisy adds log-normal noise of the given deviation, whose mean absolute size is 0.8 times that.
func noisy(f surface, deviation float64) surface {
	random := rand.New(rand.NewPCG(3, 3))
	return func(c dataset.Config) float64 { return f(c) * math.Exp(deviation*random.NormFloat64()) }
}

func TestASingleRunIsNotItsOwnPrediction(t *testing.T) {
	t.Parallel()
	p := problem(noisy(doubled, 0.2), 40)
	if got := meanError(t, p, doubled); got > 0.1 {
		t.Errorf("runs that are 16%% off give a surface that is %.1f%% off", 100*got)
	}
	for i, o := range modeling.Options(p, predict(t, p)) {
		if k := slices.IndexFunc(p.Samples, func(s dataset.Sample) bool { return s.Config.Key() == p.Space[i].Key() }); k >= 0 {
			if mean := p.Samples[k].Mean; o.Basis != modeling.Measured || o.Value == mean || o.Low > mean || o.High < mean {
				t.Errorf("a run of %v gives %+v", mean, o)
			}
		}
	}
}

func TestTheLegacyDatasNoiseIsNotCopied(t *testing.T) {
	t.Parallel()
	p := problem(doubled, 12)
	p.Space = slices.DeleteFunc(slices.Clone(p.Space), func(c dataset.Config) bool { return c["io"].Float() == 16 })
	p.Legacy[0] = measure(grid().Configs(), noisy(old, 0.15))
	if got := meanError(t, p, doubled); got > 0.07 {
		t.Errorf("legacy data that is 12%% off gives a surface that is %.1f%% off", 100*got)
	}
}

func TestOneWildRunDoesNotBendTheSurface(t *testing.T) {
	t.Parallel()
	for _, factor := range []float64{0.1, 3, 50} {
		p := problem(noisy(doubled, 0.02), 14)
		p.Samples[5].Mean *= factor
		wild := p.Samples[5]
		s := predict(t, p)
		for i, got := range s.Predictions {
			want, tolerance := doubled(p.Space[i]), 0.1
			if p.Space[i].Key() == wild.Config.Key() {
				want, tolerance = wild.Mean, 1e-9
			}
			if math.Abs(got.Value/want-1) > tolerance {
				t.Errorf("with a run %v times too high, %s is %v, want %v", factor, p.Space[i], got.Value, want)
			}
		}
		if len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0].Error(), wild.Config.String()) {
			t.Errorf("the warnings are %v", s.Warnings)
		}
	}
}

func TestNoiseVariesOverTheSpace(t *testing.T) {
	t.Parallel()
	p, random := problem(doubled, 30), rand.New(rand.NewPCG(4, 4))
	for i, sample := range p.Samples {
		runs := make([]float64, 4)
		for k := range runs {
			runs[k] = sample.Mean * (1 + 40/sample.Mean*random.NormFloat64())
		}
		p.Samples[i] = dataset.Summarize(sample.Config, runs)
	}
	m, err := Fit(p)
	if err != nil {
		t.Fatal(err)
	}
	_, unsampled := m.Members()
	slices.SortFunc(unsampled, func(a, b int) int { return int(old(p.Space[a]) - old(p.Space[b])) })
	slowest, fastest := unsampled[0], unsampled[len(unsampled)-1]
	noise := m.Joint(unsampled, []int{slowest, fastest}).ColumnNoise
	if got, want := math.Sqrt(noise[0]/noise[1]), old(p.Space[fastest])/old(p.Space[slowest]); got < want/2 || got > 2*want {
		t.Errorf("the slowest configuration is %.1f times as noisy as the fastest, want about %.1f", got, want)
	}
}

func TestNoIntervalHasZeroWidth(t *testing.T) {
	t.Parallel()
	for name, target := range map[string]surface{"exact": doubled, "flat": func(dataset.Config) float64 { return 5 }, "zero": func(dataset.Config) float64 { return 0 }} {
		for _, samples := range []int{1, 12, 45} {
			p := problem(target, samples)
			for _, o := range modeling.Options(p, predict(t, p)) {
				if o.High-o.Low <= 1e-4*o.Value {
					t.Fatalf("%s, from %d samples: %+v", name, samples, o)
				}
			}
		}
	}
}
