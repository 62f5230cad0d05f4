package auto

import (
	"math"
	"math/rand/v2"
	"testing"

	"harness/internal/dataset"
)

func TestAStandingUseIsFoundOnlyWhereThereIsOne(t *testing.T) {
	regions := []int32{0, 0, 0, 0, 0, 1, 1, 1, 1, 1}
	for _, want := range []float64{0, 0.05} {
		var off float64
		for seed := range uint64(50) {
			random := rand.New(rand.NewPCG(seed, 0))
			var readings []reading
			for point, region := range regions {
				use := []float64{0.1, 0.2, 0.35, 0.6, 1}[point%5]
				readings = append(readings, reading{point, use, math.Log((use-want)/float64(1+region)) + 0.05*random.NormFloat64()})
			}
			off += math.Abs(standingUse(readings, regions, 0, 0.1)-want) / 50
		}
		if off > 0.004 {
			t.Errorf("a standing use of %v is missed by %.4f", want, off)
		}
	}
	if got := standingUse([]reading{{0, 0.1, 1}, {5, 0.5, 2}}, regions, 0.03, 0.1); got != 0.03 {
		t.Errorf("readings with nothing in common give %v, and not the expected 0.03", got)
	}
}

// The old server had half the data, and its runs scatter by 20%.
func noisyLegacy(metered bool, seed uint64) (legacy dataset.Dataset) {
	random := rand.New(rand.NewPCG(seed, 7))
	for _, config := range resources().Configs() {
		roomier := dataset.Config{"cpu": config["cpu"], "io": config["io"], "buffer_pool": dataset.Number(2 * config["buffer_pool"].Float())}
		throughput, use := server(roomier)
		sample := dataset.Sample{Config: config, Mean: throughput * math.Exp(0.2*random.NormFloat64()), Runs: 1}
		if metered {
			sample.Use = use
		}
		legacy.Samples = append(legacy.Samples, sample)
	}
	return legacy
}

func TestTheLegacyDatasUseOfResourcesSavesSamples(t *testing.T) {
	throughput := func(c dataset.Config) float64 { x, _ := server(c); return x }
	trueUse := func(c dataset.Config) dataset.Use { _, use := server(c); return use }
	var with, without float64
	for seed := range uint64(8) {
		p := usingResources(throughput, trueUse, seed)
		p.Samples = p.Samples[:5]
		p.Legacy = []dataset.Dataset{noisyLegacy(true, seed)}
		with += meanError(t, p, throughput)
		p.Legacy = []dataset.Dataset{noisyLegacy(false, seed)}
		without += meanError(t, p, throughput)
	}
	t.Logf("%.3f against %.3f", with/8, without/8)
	if with > 0.7*without {
		t.Errorf("the error is %.2f times that without the legacy data's use", with/without)
	}
}
