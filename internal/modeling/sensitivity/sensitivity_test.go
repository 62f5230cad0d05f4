package sensitivity

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"harness/internal/dataset"
)

func table(space dataset.Space, values ...float64) dataset.Dataset {
	data := dataset.Dataset{Params: space.Names()}
	for i, value := range values {
		data.Samples = append(data.Samples, dataset.Sample{Config: space.Configs()[i], Mean: value})
	}
	return data
}

func check(t *testing.T, data dataset.Dataset, want ...Effect) {
	t.Helper()
	got, err := Analyze(data)
	if diff := cmp.Diff(want, got.Effects, cmpopts.EquateNaNs(), cmpopts.EquateComparable(dataset.Value{}), cmpopts.EquateApprox(0, 1e-12)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestFactorial(t *testing.T) {
	one, two, four := dataset.Number(1), dataset.Number(2), dataset.Number(4)
	space := dataset.Space{{Name: "a", Levels: []dataset.Value{one, two}}, {Name: "b", Levels: []dataset.Value{one, two, four}}}
	// The corners are 40 + 10a + 20b + 5ab for a, b = ±1, so the variance is 100 + 400 + 25.
	data := table(space, 15, 999, 45, 25, 999, 75)
	check(t, data, Effect{"b", one, four, 40, math.NaN(), 400.0 / 525, 425.0 / 525}, Effect{"a", one, two, 20, math.NaN(), 100.0 / 525, 125.0 / 525})

	// Without the first corner, b is compared at a=2 alone, and a at b=4. The corners left vary by 422, less than b's line.
	data.Samples = data.Samples[1:]
	check(t, data, Effect{"b", one, four, 50, math.NaN(), 1, 1}, Effect{"a", one, two, 30, math.NaN(), 225.0 / 625, 225.0 / 625})

	data.Samples = data.Samples[:len(data.Samples)-1]
	if _, err := Analyze(data); err == nil || !strings.Contains(err.Error(), "a=1 b=1") {
		t.Errorf("no pair of corners: got %v", err)
	}
}

func TestEveryCategoryIsACorner(t *testing.T) {
	x, y, z := dataset.Category("x"), dataset.Category("y"), dataset.Category("z")
	check(t, table(dataset.Space{{Name: "fs", Levels: []dataset.Value{x, y, z}}}, 5, 9, 4), Effect{"fs", z, y, 5, math.NaN(), 1, 1})
}

func TestTheIntervalIsWelchs(t *testing.T) {
	two := []dataset.Value{dataset.Number(1), dataset.Number(2)}
	data := table(dataset.Space{{Name: "a", Levels: two}, {Name: "b", Levels: two}}, 10, 20, 30, 40)
	for i := range data.Samples {
		data.Samples[i].StdErr, data.Samples[i].Runs = 3, 3
	}
	// A mean of two differences has a standard error of 3, on 8 degrees of freedom, where Student's point is 2.306.
	got, err := Analyze(data)
	if err != nil || !(math.Abs(got.Effects[0].CI95-3*2.306) < 0.001) {
		t.Errorf("got %+v, %v", got, err)
	}
}
