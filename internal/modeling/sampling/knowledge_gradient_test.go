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

// These are page latencies of TPC-W. The hypothesis of limits cannot account for the configuration with twelve runs.
func TestASampleWithManyRunsIsNotRepeatedForEver(t *testing.T) {
	config := func(pool, quantum, cache float64) dataset.Config {
		return dataset.Config{"cpu": dataset.Number(0.3), "disk_quantum": dataset.Number(quantum), "buffer_pool": dataset.Number(pool), "page_cache": dataset.Number(cache)}
	}
	p := modeling.Problem{Params: []string{"cpu", "disk_quantum", "buffer_pool", "page_cache"}}
	for _, pool := range []float64{8, 16, 40} {
		for _, quantum := range []float64{32, 64, 96, 128, 160} {
			p.Space = append(p.Space, config(pool, quantum, 8), config(pool, quantum, 16), config(pool, quantum, 24))
		}
	}
	request := Request{Packing: &PackingGoal{Tenants: 4, Direction: dataset.Lower, Capacity: []packing.Resource{
		{Name: "disk_quantum", Amount: 256}, {Name: "buffer_pool", Amount: 64}, {Name: "page_cache", Amount: 64},
	}}}
	for _, s := range []struct {
		config dataset.Config
		cores  float64
		runs   []float64
	}{
		{config(16, 96, 16), 0.221, []float64{107.5, 75.88}},
		{config(16, 32, 16), 0.146, []float64{148.2, 110.8}},
		{config(8, 64, 8), 0.176, []float64{217.9, 206.4}},
		{config(8, 64, 16), 0.186, []float64{109.4, 66.15}},
		{config(40, 32, 8), 0.286, []float64{16.67, 13.45}},
		{config(16, 32, 8), 0.137, []float64{305.9}},
		{config(8, 32, 24), 0.290, []float64{24.61}},
		{config(8, 160, 8), 0.278, []float64{86.45, 108.3, 79.54, 105.8, 107.8, 164.2, 114.3, 95.53, 120, 142.2, 93.7, 85.49}},
		{config(8, 160, 16), 0.284, []float64{44.15}},
		{config(8, 32, 16), 0.146, []float64{82.57}},
	} {
		sample := dataset.Summarize(s.config, s.runs)
		sample.Use = dataset.Use{dataset.CPU: s.cores}
		p.Samples, request.Repeatable = append(p.Samples, sample), append(request.Repeatable, s.config)
	}
	for p.Seed = range 5 {
		if got := next(t, p, request).Config; got.Key() == config(8, 160, 8).Key() {
			t.Errorf("with seed %d it chose %s again", p.Seed, got)
		}
	}
}
