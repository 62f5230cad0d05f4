package ensemble

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/sampling"
	"harness/internal/quantity"
	"harness/internal/record"
)

const (
	// confidence is the chance that a bound drawn from held-out errors is meant to hold with.
	confidence = 0.95
	// settlingSamples is the fewest on which a region is left alone.
	settlingSamples = 6
	// boundingSamples is the fewest whose held-out errors bound the whole space's.
	boundingSamples = 10
)

// Advice is what to do next, and which template won where. Regions is nil below MinSamples.
type Advice struct {
	sampling.Advice
	Regions []Region
}

// Next is one turn of Algorithm 1. It keeps no state, and needs neither samples
// nor legacy data. The default model's sampler chooses, among the regions that
// no template has settled yet.
func (e Ensemble) Next(p modeling.Problem, r sampling.Request) (Advice, error) {
	p.Samples = dataset.Dataset{Samples: p.Samples}.Measured().Samples
	if len(p.Samples) < MinSamples || !(r.TargetError >= 0) {
		if _, err := e.prepare(p, []member{gaussianProcess}); err != nil {
			return Advice{}, err
		}
		advice, err := sampling.Next(p, r)
		return Advice{Advice: advice}, err
	}
	f, err := e.fit(p, gaussianProcess)
	if err != nil {
		return Advice{}, err
	}
	misses := f.testMisses()
	settled := f.settled(misses, r)
	rest, ask := p, r
	rest.Space, ask.Candidates, ask.Pending, ask.NoClaim = f.outside(settled, p.Space), f.outside(settled, r.Candidates), f.outside(settled, r.Pending), true
	// A settled region's samples may still be repeated, so they stay in the space.
	rest.Space = dataset.Union(rest.Space, dataset.Dataset{Samples: p.Samples}.Configs())
	advice, err := sampling.Next(rest, ask)
	if err != nil {
		return Advice{}, err
	}
	if e := advice.Estimate; e != nil && len(f.unsampled(p.Space, nil)) > 0 {
		high := quantity.Fraction(f.estimate(misses, settled, float64(e.High)))
		e.Low, e.Likely, e.High = e.Low*high/e.High, e.Likely*high/e.High, high
	}
	switch {
	case r.TargetError == 0:
	case advice.Estimate.Meets(r.TargetError) && !advice.Suspect && !r.NoClaim:
		advice.Stop = record.TargetMet
	case advice.Stop != "":
		advice.Warnings = append(advice.Warnings, fmt.Errorf("the target of %v is not met: allow more candidates, or repeat each configuration more often", r.TargetError))
	}
	return Advice{advice, f.regions()}, nil
}

// testMisses is the ensemble's held-out error at each point.
func (f *fit) testMisses() []float64 {
	misses := make([]float64, len(f.points))
	for i, each := range f.points {
		misses[i] = f.scale.miss(f.tests[i], each.value)
	}
	return misses
}

// bound is an upper confidence limit on the mean of some errors.
func bound(misses []float64) float64 {
	mean, deviation := stat.MeanStdDev(misses, nil)
	return mean + student(confidence, len(misses)-1)*stat.StdErr(deviation, float64(len(misses)))
}

// settled gives the error of each region where a template is well within the
// target. It is empty if that would leave nothing to choose from.
func (f *fit) settled(misses []float64, r sampling.Request) map[int]float64 {
	// A packing may draw on any region.
	if r.Packing != nil {
		return nil
	}
	settled, locations := map[int]float64{}, f.locationsByRegion()
	for region, t := range f.rankings {
		if t.count() >= settlingSamples && !f.entries[t.order[0]].isProcess() && f.grid.coverageOf(f.points[t.first:t.end]).beyond(locations[region]) == 0 {
			if limit := bound(misses[t.first:t.end]); limit < float64(r.TargetError)/2 {
				settled[region] = limit
			}
		}
	}
	candidates := r.Candidates
	if candidates == nil {
		candidates = f.problem.Space
	}
	if len(settled) > 0 && len(f.unsampled(f.outside(settled, candidates), r.Pending)) == 0 {
		return nil
	}
	return settled
}

// outside drops the configurations in some regions. It keeps nil apart from empty.
func (f *fit) outside(regions map[int]float64, configs []dataset.Config) []dataset.Config {
	return slices.DeleteFunc(slices.Clone(configs), func(config dataset.Config) bool {
		_, inside := regions[f.grid.locate(config).region]
		return inside
	})
}

func (f *fit) unsampled(configs, pending []dataset.Config) []dataset.Config {
	return dataset.Without(configs, append(dataset.Dataset{Samples: f.problem.Samples}.Configs(), pending...))
}

// estimate is the lower of two cautious figures. One is a bound on the ensemble's
// held-out errors. That is far too high for a Gaussian process, whose samples were
// chosen for being hard to predict, so the other takes the process's own estimate
// for the regions that are not settled, raised by as much as the ensemble does worse.
func (f *fit) estimate(misses []float64, settled map[int]float64, ofProcess float64) float64 {
	process := slices.IndexFunc(f.entries, entry.isProcess)
	var heldOut, ofSettled, restShare, restMisses, processMisses float64
	for region, locations := range f.locationsByRegion() {
		t, share := f.rankings[region], float64(len(locations))/float64(len(f.locations))
		heldOut += share * t.pooled(misses)
		if limit, found := settled[region]; found {
			ofSettled += share * limit
			continue
		}
		restShare += share
		if process >= 0 {
			restMisses, processMisses = restMisses+floats.Sum(misses[t.first:t.end]), processMisses+floats.Sum(f.misses[process][t.first:t.end])
		}
	}
	heldOut += bound(misses) - stat.Mean(misses, nil)
	// Where no sample speaks, the error is taken to be the process's, if that is more.
	heldOut += float64(f.grid.coverageOf(f.points).beyond(f.locations)) / float64(len(f.locations)) * max(0, ofProcess-heldOut)
	if process < 0 && len(misses) < boundingSamples {
		return max(heldOut, ofProcess)
	}
	if process < 0 {
		return heldOut
	}
	// Noise is in both models' misses and hides their ratio, so the excess also counts as an error of its own.
	worse := max(1, (restMisses+exact)/(processMisses+exact))
	excess := processMisses / float64(len(misses)) * math.Sqrt(worse*worse-1)
	fromProcess := ofSettled + restShare*max(ofProcess*worse, math.Hypot(ofProcess, excess))
	if len(misses) < boundingSamples {
		return fromProcess
	}
	return min(heldOut, fromProcess)
}
