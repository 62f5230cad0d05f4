package sensitivity

import (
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
	if diff := cmp.Diff(want, got, cmpopts.EquateComparable(dataset.Value{}), cmpopts.EquateApprox(0, 1e-12)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestFactorial(t *testing.T) {
	one, two, four := dataset.Number(1), dataset.Number(2), dataset.Number(4)
	space := dataset.Space{{Name: "a", Levels: []dataset.Value{one, two}}, {Name: "b", Levels: []dataset.Value{one, two, four}}}
	// The corners are 40 + 10a + 20b + 5ab for a, b = ±1, so the variance is 100 + 400 + 25.
	data := table(space, 15, 999, 45, 25, 999, 75)
	check(t, data, Effect{"b", one, four, 40, 400.0 / 525, 425.0 / 525}, Effect{"a", one, two, 20, 100.0 / 525, 125.0 / 525})

	data.Samples = data.Samples[1:]
	if _, err := Analyze(data); err == nil || !strings.Contains(err.Error(), "a=1 b=1") {
		t.Errorf("a missing corner: got %v", err)
	}
}

func TestEveryCategoryIsACorner(t *testing.T) {
	x, y, z := dataset.Category("x"), dataset.Category("y"), dataset.Category("z")
	check(t, table(dataset.Space{{Name: "fs", Levels: []dataset.Value{x, y, z}}}, 5, 9, 4), Effect{"fs", z, y, 5, 1, 1})
}
