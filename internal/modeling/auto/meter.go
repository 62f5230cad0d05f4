package auto

import (
	"maps"
	"math"
	"slices"

	"harness/internal/dataset"
)

const (
	// A demand is raised until the lowest limit allows headroom times the best throughput
	// seen. Below that it binds nowhere, and its logarithm would only be noise.
	headroom = 5
	// leastUse keeps the use of an idle resource from being zero.
	leastUse = 1e-6
	// A standing use is one of standingSteps shares of the least use. It must gain standingEvidence in log likelihood over the one expected.
	standingSteps, standingEvidence = 10, 2
)

// meter is one resource. Its slices have an entry for each point, and hold logarithms. Its standing use is taken off all of them.
type meter struct {
	demands []belief
	// limits is infinite where there is none.
	limits []float64
	// isCPU says that the host sets a limit too, which is no lower than the busiest sample's use.
	isCPU   bool
	busiest float64
	// hindsight is as in mixture.
	hindsight float64
	// legacyShares is how far the demands rest on each legacy dataset's, by its index.
	legacyShares map[int]float64
}

// reading is a sample's use of one resource.
type reading struct {
	point int
	use   float64
	// pace is the logarithm of its throughput.
	pace float64
}

func (r reading) demand(standing float64) float64 {
	return math.Log(max(r.use-standing, leastUse)) - r.pace
}

func readingsOf(samples []metered, name string, sign float64) (readings []reading) {
	for _, s := range samples {
		use, found := s.Use[name]
		if found && finite(use) {
			readings = append(readings, reading{s.point, max(use, leastUse), sign * math.Log(s.Mean)})
		}
	}
	return readings
}

// standingUse is what a program takes however little work it does, such as a server's background threads.
// It is the amount, under most, that leaves the demands of each region most alike.
func standingUse(readings []reading, regions []int32, expected, most float64) float64 {
	byRegion := map[int32][]reading{}
	for _, r := range readings {
		byRegion[regions[r.point]], most = append(byRegion[regions[r.point]], r), min(most, r.use)
	}
	order := slices.Sorted(maps.Keys(byRegion))
	likelihood := func(standing float64) float64 {
		var squares, freedom, stretch float64
		for _, region := range order {
			alike := byRegion[region]
			count, mean := float64(len(alike)), 0.0
			for _, r := range alike {
				mean += r.demand(standing) / count
			}
			for _, r := range alike {
				squares += square(r.demand(standing) - mean)
				// This is the Jacobian, without which the likelihoods would be of different quantities.
				stretch -= math.Log1p(-standing/r.use) * (count - 1) / count
			}
			freedom += count - 1
		}
		// One more reading, that is off by what any measurement may be, keeps a chance tie from deciding.
		return stretch - freedom/2*math.Log(squares+square(directRoughness))
	}
	best := min(expected, most*(standingSteps-1)/standingSteps)
	bar := likelihood(best) + standingEvidence
	for step := range standingSteps {
		standing := most * float64(step) / standingSteps
		if own := likelihood(standing); own > bar {
			best, bar = standing, own
		}
	}
	return best
}

func (m *Model) learnMeter(name string, samples []metered, d *demands) (meter, error) {
	readings, limits := readingsOf(samples, name, d.sign), m.limitsOf(name)
	learned := meter{isCPU: dataset.Resource(name) == dataset.CPU, legacyShares: map[int]float64{}}
	fastest, busiest, lowest := math.Inf(-1), 0.0, slices.Min(limits)
	for _, r := range readings {
		fastest, busiest = max(fastest, r.pace), max(busiest, r.use)
	}
	least := math.Inf(-1)
	if !learned.isCPU && finite(lowest) {
		least = math.Log(lowest) - fastest - math.Log(headroom)
	}
	guides, expected, err := m.demandGuides(name, d, least)
	if err != nil {
		return meter{}, err
	}
	standing := standingUse(readings, d.regions, expected, lowest)
	learned.busiest = math.Log(busiest - standing)
	for _, limit := range limits {
		learned.limits = append(learned.limits, math.Log(limit-standing))
	}
	observed := make([]observation, len(readings))
	for i, r := range readings {
		// A demand is taken to scatter as the metric does, which is so wherever its limit binds.
		observed[i], _ = m.observation(r.point)
		observed[i].value = max(r.demand(standing), least)
	}
	p := newPrior(m.layout, guides, observed)
	p.ofDemand = true
	points := slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.distinct, m.samples))))
	fitted, err := newMixture(p, observed, len(points), m.problem.Seed)
	if err != nil {
		return meter{}, err
	}
	for _, g := range guides {
		learned.legacyShares[g.legacy] = fitted.shares[g]
	}
	learned.hindsight = fitted.hindsight()
	learned.demands = make([]belief, len(m.layout.levels))
	for i, b := range fitted.beliefs(points) {
		learned.demands[points[i]] = b
	}
	// A sample's own demand would give its metric away, and the law would seem exact.
	for i, b := range fitted.leaveOneOut() {
		learned.demands[fitted.observed[i].point] = b
	}
	return learned, nil
}

// demandGuides has the demands of each legacy dataset that recorded them, and the mean of their standing uses.
func (m *Model) demandGuides(name string, d *demands, least float64) (guides []*guide, standing float64, _ error) {
	for i, legacy := range m.problem.Legacy {
		readings := readingsOf(meteredOf(legacy.Samples, m.legacy[i]), name, d.sign)
		if len(readings) < leastMetered {
			continue
		}
		own := standingUse(readings, d.regions, 0, math.Inf(1))
		// Within a region, its demands differ mostly by noise.
		sums, counts := map[int32]float64{}, map[int32]float64{}
		for _, r := range readings {
			sums[d.regions[r.point]] += max(r.demand(own), least)
			counts[d.regions[r.point]]++
		}
		samples, points := make([]dataset.Sample, len(readings)), make([]int, len(readings))
		for k, r := range readings {
			region := d.regions[r.point]
			samples[k], points[k] = dataset.Sample{Mean: math.Exp(sums[region] / counts[region]), Runs: 1}, r.point
		}
		g, err := newGuide(m.layout, samples, points, m.problem.Seed)
		if err != nil {
			return nil, 0, err
		}
		g.legacy = i
		guides, standing = append(guides, g), standing+own
	}
	return guides, standing / float64(max(len(guides), 1)), nil
}

func (m *Model) limitsOf(name string) []float64 {
	limits := slices.Repeat([]float64{math.Inf(1)}, len(m.layout.levels))
	set := func(point int, config dataset.Config) {
		if limit, limited := config.Limit(name); limited {
			limits[point] = limit
		}
	}
	for i, config := range m.problem.Space {
		set(m.members[i], config)
	}
	for i, sample := range m.problem.Samples {
		set(m.samples[i], sample.Config)
	}
	return limits
}
