package sampling

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/auto"
)

func measure(p *modeling.Problem, members ...int) {
	for _, member := range members {
		p.Samples = append(p.Samples, dataset.Sample{Config: p.Space[member], Mean: faster(p.Space[member])})
	}
}

func TestPendingAreNeverChosen(t *testing.T) {
	for _, sampler := range []Sampler{Variance, Bins} {
		p := problem(2, 2, 2)
		measure(&p, 0, 3, 7)
		// A sampled configuration may be pending again, for a repeat.
		r := Request{Sampler: sampler, Pending: []dataset.Config{p.Space[0]}, TargetError: 0.1}
		for range 5 {
			advice := next(t, p, r)
			if advice.Config == nil || advice.Stop != "" {
				t.Fatalf("%s, with %v pending: %+v", sampler, r.Pending, advice)
			}
			r.Pending = append(r.Pending, advice.Config)
		}
		if all := dataset.Union(r.Pending, dataset.Dataset{Samples: p.Samples}.Configs()); len(all) != len(p.Space) {
			t.Errorf("%s chose %v", sampler, r.Pending[1:])
		}
		if advice := next(t, p, r); advice.Config != nil || advice.Stop != "" {
			t.Errorf("%s, with everything pending: %+v", sampler, advice)
		}
	}
}

func TestABatchSpreadsOut(t *testing.T) {
	var p modeling.Problem
	p.Params = []string{"x"}
	for x := range 40 {
		p.Space = append(p.Space, dataset.Config{"x": dataset.Number(float64(100 + x))})
	}
	for _, x := range []int{0, 20, 39} {
		p.Samples = append(p.Samples, dataset.Sample{Config: p.Space[x], Mean: 10 + 3*math.Sin(float64(x)/3)})
	}
	one := next(t, p, Request{}).Config
	others := slices.DeleteFunc(slices.Clone(p.Space), func(c dataset.Config) bool { return c.Key() == one.Key() })
	gap := func(r Request) float64 { return math.Abs(next(t, p, r).Config["x"].Float() - one["x"].Float()) }
	if blind, aware := gap(Request{Candidates: others}), gap(Request{Pending: []dataset.Config{one}}); blind > 2 || aware < 10 {
		t.Errorf("the second choice is %v from the first, and %v if the first is only left out", aware, blind)
	}
}

func TestForeseeIsTheSchurComplement(t *testing.T) {
	p := problem(3, 3, 2)
	measure(&p, 0, 8, 17)
	model, err := auto.Fit(p)
	if err != nil {
		t.Fatal(err)
	}
	members, pending := []int{1, 5, 9, 12}, []int{2, 6, 13}
	across := model.Joint(pending, members).Covariance
	var solved, want mat.Dense
	runs := model.Joint(pending, pending)
	for i, variance := range runs.ColumnVariance {
		runs.Covariance.Set(i, i, variance)
	}
	if err := solved.Solve(runs.Covariance, across); err != nil {
		t.Fatal(err)
	}
	want.Mul(across.T(), &solved)
	want.Sub(model.Joint(members, members).Covariance, &want)
	got := foresee(model, members, members, pending)
	if !mat.EqualApprox(got.Covariance, &want, 1e-9) {
		t.Errorf("got\n%v\nwant\n%v", mat.Formatted(got.Covariance), mat.Formatted(&want))
	}
	for i := range members {
		if math.Abs(got.RowVariance[i]-want.At(i, i)) > 1e-9 || math.Abs(got.ColumnVariance[i]-got.ColumnNoise[i]-want.At(i, i)) > 1e-9 {
			t.Errorf("variance %d is %v and %v, want %v", i, got.RowVariance[i], got.ColumnVariance[i], want.At(i, i))
		}
	}
}
