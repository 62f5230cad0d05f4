package mapping

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/regress"
)

type predictor = func(modeling.Problem) (modeling.Surface, error)

var grid = dataset.Space{
	{Name: "a", Levels: []dataset.Value{dataset.Number(1), dataset.Number(2), dataset.Number(4), dataset.Number(7)}},
	{Name: "b", Levels: []dataset.Value{dataset.Number(1), dataset.Number(3)}},
	{Name: "fs", Levels: []dataset.Value{dataset.Category("x"), dataset.Category("y"), dataset.Category("z")}},
}

func base(c dataset.Config) float64 {
	return c["a"].Float()*(2+c["b"].Float()) + 0.3*float64(c["fs"].String()[0]-'x')
}

func times(factor float64) func(dataset.Config) float64 {
	return func(c dataset.Config) float64 { return factor * base(c) }
}

func measure(f func(dataset.Config) float64, rows ...int) dataset.Dataset {
	data := dataset.Dataset{Params: grid.Names()}
	for i, config := range grid.Configs() {
		if rows == nil || slices.Contains(rows, i) {
			data.Samples = append(data.Samples, dataset.Sample{Config: config, Mean: f(config)})
		}
	}
	return data
}

var few = []int{0, 4, 8, 9, 13, 17, 18, 23}

func problem(truth func(dataset.Config) float64, legacy ...dataset.Dataset) modeling.Problem {
	return modeling.Problem{Params: grid.Names(), Space: grid.Configs(), Legacy: legacy, Samples: measure(truth, few...).Samples}
}

func TestExactRelationsAreRecovered(t *testing.T) {
	line := Map{Method: regress.Linear}
	square := func(c dataset.Config) float64 { return base(c) * base(c) }
	for name, c := range map[string]struct {
		predict predictor
		legacy  []dataset.Dataset
		truth   func(dataset.Config) float64
	}{
		"class (0,1)": {line.Predict, []dataset.Dataset{measure(base)}, func(c dataset.Config) float64 { return 5 + 2*base(c) }},
		"class (0,2)": {line.Predict, []dataset.Dataset{measure(base), measure(square)}, func(c dataset.Config) float64 { return base(c) + square(c)/2 }},
		"difference": {Map{regress.Linear, Difference, []string{"a"}}.Predict, []dataset.Dataset{measure(base)},
			func(c dataset.Config) float64 { return base(c) + 3*c["a"].Float() }},
		"ratio": {Map{regress.Linear, Ratio, []string{"b"}}.Predict, []dataset.Dataset{measure(base)},
			func(c dataset.Config) float64 { return base(c) * (1 + c["b"].Float()) }},
		"categories have no order": {Direct{regress.Linear}.Predict, nil,
			func(c dataset.Config) float64 { return map[string]float64{"x": 1, "y": 9, "z": 2}[c["fs"].String()] }},
		"chain": {func(p modeling.Problem) (modeling.Surface, error) {
			return Chain(p, []dataset.Dataset{measure(square, few...)}, Map{Method: regress.Linear, Form: Ratio}.Predict)
		}, []dataset.Dataset{measure(base)}, func(c dataset.Config) float64 { return square(c) * square(c) }},
		"extrapolation": {func(p modeling.Problem) (modeling.Surface, error) {
			p.Samples = nil
			return Map{Method: regress.Linear, Form: Ratio}.Extrapolate(p)
		}, []dataset.Dataset{measure(base), measure(times(2)), measure(times(4), few...)}, times(8)},
	} {
		s, err := c.predict(problem(c.truth, c.legacy...))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for i, config := range grid.Configs() {
			if got, want := s.Predictions[i].Value, c.truth(config); math.Abs(got/want-1) > 1e-7 {
				t.Errorf("%s at %v: got %v, want %v", name, config, got, want)
				break
			}
		}
	}
}

func TestGapsAndZerosInLegacyData(t *testing.T) {
	partial := measure(base)
	partial.Samples = slices.Delete(partial.Samples, 7, 8)
	s, err := Map{Method: regress.Linear}.Predict(problem(times(2), partial))
	if err != nil || math.Abs(s.Predictions[7].Value/times(2)(grid.Configs()[7])-1) > 0.03 || len(s.Warnings) != 1 {
		t.Errorf("got %v, %v", s, err)
	}
	if _, err := (Map{Method: regress.Linear, Form: Ratio}).Predict(problem(base, measure(times(0)))); err == nil || !strings.Contains(err.Error(), "no ratio") {
		t.Errorf("got %v", err)
	}
}

func TestOrderAndUnitChangeNothing(t *testing.T) {
	models := []predictor{Multitask}
	for _, method := range []regress.Method{regress.Linear, regress.Polynomial, regress.SVR, regress.GaussianProcess} {
		models = append(models, Direct{method}.Predict)
		for _, form := range []Form{Composition, Difference, Ratio} {
			models = append(models, Map{method, form, []string{"b", "a"}}.Predict)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		predict := models[rapid.IntRange(0, len(models)-1).Draw(t, "model")]
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		unit := rapid.SampledFrom([]float64{1, 1e-10, 3, 1e9}).Draw(t, "unit")
		noisy := func(c dataset.Config) float64 { return base(c) * (1 + random.Float64()) }
		original := problem(noisy, measure(noisy))
		change := func(samples []dataset.Sample) []dataset.Sample {
			samples = rapid.Permutation(samples).Draw(t, "rows")
			for i := range samples {
				samples[i].Mean *= unit
			}
			return samples
		}
		changed := modeling.Problem{
			Params: rapid.Permutation(original.Params).Draw(t, "columns"), Space: slices.Clone(original.Space),
			Legacy: []dataset.Dataset{{Samples: change(original.Legacy[0].Samples)}}, Samples: change(original.Samples),
		}
		slices.Reverse(changed.Space)
		want, err := predict(original)
		got, changedErr := predict(changed)
		if err != nil || changedErr != nil {
			t.Fatal(err, changedErr)
		}
		slices.Reverse(got.Predictions)
		for i, w := range want.Predictions {
			g := got.Predictions[i]
			if !(w.Low < w.Value && w.Value < w.High) || math.Abs(g.Value/unit-w.Value)+math.Abs(g.High/unit-w.High) > 1e-4 {
				t.Fatalf("at %v: got %v, want %v times %v", original.Space[i], g, unit, w)
			}
		}
	})
}

// TestMain fixes the seed of the property tests; -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // Importing rapid defines the flag.
	m.Run()
}
