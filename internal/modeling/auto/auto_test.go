package auto

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"harness/internal/dataset"
	"harness/internal/modeling"
)

// grid has a ratio-like number, a count, a category and a constant.
func grid() dataset.Space {
	n := dataset.Number
	return dataset.Space{
		{Name: "io", Levels: []dataset.Value{n(1), n(2), n(4), n(8), n(16)}},
		{Name: "cpu", Levels: []dataset.Value{n(1), n(2), n(3)}},
		{Name: "disk", Levels: []dataset.Value{dataset.Category("a"), dataset.Category("b"), dataset.Category("c")}},
		{Name: "fixed", Levels: []dataset.Value{n(7)}},
	}
}

type surface func(dataset.Config) float64

func old(c dataset.Config) float64 {
	speed := map[string]float64{"a": 1, "b": 3, "c": 1.5}[c["disk"].String()]
	return 100 / (1/(speed*c["io"].Float()) + 0.3/c["cpu"].Float())
}

func doubled(c dataset.Config) float64 { return 2 * old(c) }

func measure(configs []dataset.Config, f surface) dataset.Dataset {
	var d dataset.Dataset
	for _, c := range configs {
		d.Samples = append(d.Samples, dataset.Sample{Config: c, Mean: f(c), Runs: 1})
	}
	return d
}

func problem(target surface, samples int) modeling.Problem {
	space := grid().Configs()
	return modeling.Problem{
		Params: grid().Names(), Space: space,
		Legacy:  []dataset.Dataset{measure(space, old)},
		Samples: measure(shuffled(space, 1)[:samples], target).Samples,
	}
}

func shuffled[T dataset.Config | dataset.Sample | string](items []T, seed uint64) []T {
	items = slices.Clone(items)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

func predict(t rapid.TB, p modeling.Problem) modeling.Surface {
	t.Helper()
	s, err := Predict(p)
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range s.Predictions {
		if !finite(got.High-got.Low) || !(got.Low <= got.Value && got.Value <= got.High) {
			t.Fatalf("prediction for %s is %+v", p.Space[i], got)
		}
	}
	return s
}

func TestAccuracy(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	noise := measure(grid().Configs(), func(dataset.Config) float64 { return math.Exp(random.NormFloat64()) })
	for _, test := range []struct {
		name    string
		target  surface
		samples int
		change  func(*modeling.Problem)
		mape    float64
		weights []float64
	}{
		{"a multiple", doubled, 5, nil, 0.01, []float64{1}},
		{"tiny", func(c dataset.Config) float64 { return 1e-12 * old(c) }, 5, nil, 0.01, nil},
		{"negative", func(c dataset.Config) float64 { return -old(c) }, 20, nil, 0.1, nil},
		{"an offset", func(c dataset.Config) float64 { return old(c) + 200 }, 10, nil, 0.05, nil},
		{"no legacy", doubled, 20, func(p *modeling.Problem) { p.Legacy = nil }, 0.1, nil},
		{"misleading legacy", doubled, 20, func(p *modeling.Problem) { p.Legacy[0] = noise }, 0.1, []float64{0}},
		{"two legacies", doubled, 8, func(p *modeling.Problem) { p.Legacy = []dataset.Dataset{noise, p.Legacy[0]} }, 0.02, []float64{0, 1}},
		{"partial legacy", doubled, 6, func(p *modeling.Problem) { p.Legacy[0].Samples = shuffled(p.Legacy[0].Samples, 9)[:28] }, 0.05, nil},
		{"legacy beyond the space", doubled, 6, func(p *modeling.Problem) { p.Space = p.Space[:20] }, 0.01, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := problem(test.target, test.samples)
			if test.change != nil {
				test.change(&p)
			}
			s, mape := predict(t, p), 0.0
			for i, c := range p.Space {
				mape += math.Abs(s.Predictions[i].Value/test.target(c)-1) / float64(len(p.Space))
			}
			if mape > test.mape {
				t.Errorf("MAPE is %.3f, want at most %v", mape, test.mape)
			}
			if test.weights != nil && !cmp.Equal(s.LegacyWeights, test.weights, cmpopts.EquateApprox(0, 0.2)) {
				t.Errorf("weights are %v, want about %v", s.LegacyWeights, test.weights)
			}
		})
	}
}

func TestZerosGiveNoNegativePrediction(t *testing.T) {
	starved := func(c dataset.Config) float64 { return max(old(c)-200, 0) }
	p := problem(starved, 15)
	p.Legacy[0] = measure(p.Space, starved)
	for i, got := range predict(t, p).Predictions {
		if got.Low < 0 {
			t.Errorf("prediction for %s is %+v", p.Space[i], got)
		}
	}
}

func TestNoisySampleCountsForLess(t *testing.T) {
	p := problem(doubled, 10)
	for i := range p.Samples {
		p.Samples[i].Runs, p.Samples[i].StdErr = 10, 0.01*p.Samples[i].Mean
	}
	truth := p.Samples[0].Mean
	p.Samples[0].Mean, p.Samples[0].StdErr = 1.5*truth, truth
	p.Space = dataset.Without(p.Space, []dataset.Config{p.Samples[0].Config})
	if got := meanError(t, p, doubled); got > 0.01 {
		t.Errorf("the other configurations are %.1f%% off", 100*got)
	}
}

func TestUnsampledValuesChangeNothing(t *testing.T) {
	p := problem(doubled, 6)
	elsewhere := func(c dataset.Config) float64 {
		if slices.ContainsFunc(p.Samples, func(s dataset.Sample) bool { return s.Config.Key() == c.Key() }) {
			return doubled(c)
		}
		return 1e6
	}
	if diff := cmp.Diff(predict(t, p), predict(t, problem(elsewhere, 6))); diff != "" {
		t.Error(diff)
	}
}

func TestOrderAndUnitsChangeNothing(t *testing.T) {
	bent := func(c dataset.Config) float64 { return math.Pow(old(c), 0.8) + 10*c["cpu"].Float() }
	var problems []modeling.Problem
	var wanted []modeling.Surface
	for samples := 1; samples <= 4; samples++ {
		problems = append(problems, problem(bent, samples))
		problems[samples-1].Space = problems[samples-1].Space[10:16]
		wanted = append(wanted, predict(t, problems[samples-1]))
	}
	rapid.Check(t, func(t *rapid.T) {
		which, seed := rapid.IntRange(0, len(problems)-1).Draw(t, "problem"), rapid.Uint64().Draw(t, "seed")
		factor := math.Pow(10, rapid.Float64Range(-12, 12).Draw(t, "exponent"))
		p := problems[which]
		q := modeling.Problem{
			Params: shuffled(p.Params, seed), Space: shuffled(p.Space, seed), Samples: shuffled(p.Samples, seed),
			Legacy: []dataset.Dataset{measure(shuffled(grid().Configs(), seed), func(c dataset.Config) float64 { return old(c) / factor })},
		}
		for i := range q.Samples {
			q.Samples[i].Mean *= factor
		}
		for i, got := range predict(t, q).Predictions {
			want := wanted[which].Predictions[slices.IndexFunc(p.Space, func(c dataset.Config) bool { return c.Key() == q.Space[i].Key() })]
			want = modeling.Prediction{Value: factor * want.Value, Low: factor * want.Low, High: factor * want.High}
			if !cmp.Equal(got, want, cmpopts.EquateApprox(1e-6, 0)) {
				t.Fatalf("%s: got %+v, want %+v", q.Space[i], got, want)
			}
		}
	})
}

func TestLeaveOneOutMatchesConditioningOnTheRest(t *testing.T) {
	m, err := Fit(problem(func(c dataset.Config) float64 { return old(c) + 50 }, 8))
	if err != nil {
		t.Fatal(err)
	}
	whole := m.mixture.processes[0]
	rest := process{hypothesis: whole.hypothesis}
	rest.condition(m.observed[1:], whole.wild[1:])
	got, want := whole.leaveOneOut(m.observed)[0], rest.beliefs([]int{m.observed[0].point})[0]
	if math.Abs(got.mean-want.mean) > 1e-4 || math.Abs(got.variance/want.variance-1) > 1e-3 || got.noise != want.noise {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string]func(*modeling.Problem){
		"no samples":    func(p *modeling.Problem) { p.Samples = nil },
		"has NaN":       func(p *modeling.Problem) { p.Samples[0].Mean = math.NaN() },
		"has no memory": func(p *modeling.Problem) { p.Params = append(p.Params, "memory") },
	} {
		p := problem(doubled, 3)
		change(&p)
		if _, err := Predict(p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
