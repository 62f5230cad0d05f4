package auto

import (
	"math"
	"math/rand/v2"
	"testing"

	"harness/internal/dataset"
	"harness/internal/modeling"
)

// server is held by whichever of its CPU and reads runs out first, and by 20 cores. A small cache costs both.
func server(c dataset.Config) (throughput float64, use dataset.Use) {
	misses := 1 / (1 + math.Pow(c["buffer_pool"].Float()/4, 2))
	cpu, reads := 0.5+misses, 0.1+3*misses
	throughput = min(c["cpu"].Float()/cpu, c["io"].Float()/reads, 20/cpu)
	return throughput, dataset.Use{"cpu": throughput * cpu, "io_read": throughput * reads, "io_write": throughput * 0.05}
}

// usingResources has ten samples of a metric. Their use of resources is what the given function says, if anything.
func usingResources(metric surface, use func(dataset.Config) dataset.Use, seed uint64) modeling.Problem {
	space := resources().Configs()
	p := modeling.Problem{Params: resources().Names(), Space: space, Seed: seed, Samples: measure(shuffled(space, seed)[:10], metric).Samples}
	for i, sample := range p.Samples {
		p.Samples[i].Use = use(sample.Config)
	}
	return p
}

func TestTheUseOfResourcesSavesSamples(t *testing.T) {
	throughput := func(c dataset.Config) float64 { x, _ := server(c); return x }
	trueUse := func(c dataset.Config) dataset.Use { _, use := server(c); return use }
	random := rand.New(rand.NewPCG(1, 1))
	nonsense := func(dataset.Config) dataset.Use {
		return dataset.Use{"cpu": random.Float64(), "io_read": random.Float64(), "io_write": random.Float64()}
	}
	for name, test := range map[string]struct {
		metric surface
		use    func(dataset.Config) dataset.Use
		// most is the error with the use, over that without it.
		most float64
	}{
		"a throughput":          {throughput, trueUse, 0.6},
		"a time":                {func(c dataset.Config) float64 { return 7 / throughput(c) }, trueUse, 0.6},
		"use that says nothing": {throughput, nonsense, 1.15},
	} {
		var with, without float64
		for seed := range uint64(8) {
			with += meanError(t, usingResources(test.metric, test.use, seed), test.metric)
			without += meanError(t, usingResources(test.metric, func(dataset.Config) dataset.Use { return nil }, seed), test.metric)
		}
		t.Logf("%s: %.3f against %.3f", name, with/8, without/8)
		if with > test.most*without {
			t.Errorf("%s: the error is %.2f times that without the use, want at most %v", name, with/without, test.most)
		}
	}
}

// A run that uses up its limit has a demand that gives its own throughput exactly, whatever that is.
func TestASamplesOwnDemandIsNoEvidenceForTheLaw(t *testing.T) {
	erratic := func(c dataset.Config) float64 {
		seed := uint64(c["cpu"].Float() + 100*c["io"].Float() + 1e4*c["buffer_pool"].Float())
		return c["cpu"].Float() * math.Exp(0.3*rand.New(rand.NewPCG(seed, 0)).NormFloat64())
	}
	saturated := func(c dataset.Config) dataset.Use {
		return dataset.Use{"cpu": c["cpu"].Float(), "io_read": 0, "io_write": 0}
	}
	m, err := Fit(usingResources(erratic, saturated, 1))
	if err != nil {
		t.Fatal(err)
	}
	_, unsampled := m.Members()
	if likely := m.Accuracy(unsampled).Quantile(0.5); likely < 0.2 {
		t.Errorf("the likely error is %.2f, where values scatter by 0.3", likely)
	}
}
