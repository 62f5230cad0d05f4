package sampling

import (
	"math"
	"testing"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
)

func TestAHostDrawsTheSampleToWhatItCanHold(t *testing.T) {
	// The widest gap is above x=108, and two tenants can have no more than that.
	p := modeling.Problem{Params: []string{"x"}}
	for x := 100; x < 140; x++ {
		p.Space = append(p.Space, dataset.Config{"x": dataset.Number(float64(x))})
	}
	for _, x := range []int{0, 8, 12} {
		p.Samples = append(p.Samples, dataset.Sample{Config: p.Space[x], Mean: 10 + 3*math.Sin(float64(x)), Runs: 10, StdErr: 0.01})
	}
	if got := next(t, p, Request{}).Config["x"].Float(); got < 115 {
		t.Fatalf("for the whole space it chose x=%v", got)
	}
	for _, direction := range []dataset.Direction{dataset.Higher, dataset.Lower} {
		goal := &PackingGoal{Tenants: 2, Capacity: []packing.Resource{{Name: "x", Amount: 208}}, Direction: direction}
		if got := next(t, p, Request{Packing: goal}).Config["x"].Float(); got > 108 {
			t.Errorf("to %s it chose x=%v", direction, got)
		}
	}
	// With one possible packing there is nothing to decide.
	settled := &PackingGoal{Tenants: 2, Capacity: []packing.Resource{{Name: "x", Amount: 200}}}
	if got, want := next(t, p, Request{Packing: settled}).Config, next(t, p, Request{}).Config; got.Key() != want.Key() {
		t.Errorf("for a settled packing it chose %s, and for the whole space %s", got, want)
	}
}
