package auto

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"harness/internal/dataset"
)

const (
	// leastMetered is the fewest samples of which each can be predicted from the others.
	leastMetered = 3
	// A demand is raised until the lowest limit allows headroom times the best throughput
	// seen. Below that it binds nowhere, and its logarithm would only be noise.
	headroom = 5
	// leastUse keeps the use of an idle resource from being zero.
	leastUse = 1e-6
)

// demands is what a unit of work takes of each resource. By the utilisation law
// (Denning and Buzen, 1978), a limit allows a throughput of its level over that demand.
// Demands change with a cache's size, and hardly with the limits, so they are easier to learn than the metric.
type demands struct {
	// sign is 1 where the metric is a throughput, and -1 where it is a time.
	sign   float64
	meters []meter
	// typical is the mean logarithm of the samples' throughput.
	typical float64
	// regions numbers the points alike that differ only in their limits on rates. It is
	// noRegion at a metered sample, whose demands come from the other samples alone.
	regions []int32
}

const noRegion = -1

// meter is one resource. Its slices have an entry for each point, and hold logarithms.
type meter struct {
	demands []belief
	// limits is infinite where there is none.
	limits []float64
	// isCPU says that the host sets a limit too, which is no lower than the busiest sample's use.
	isCPU   bool
	busiest float64
	// hindsight is as in mixture.
	hindsight float64
}

// metered is a sample with a positive metric, and with its use of resources.
type metered struct {
	dataset.Sample
	point int
}

// newDemands is nil unless enough samples have their use of resources. It is also nil if no limit
// varies: the demands are then the metric in another form, and no easier to learn.
func (m *Model) newDemands() (*demands, error) {
	if !slices.ContainsFunc(m.layout.axes, func(a axis) bool { return a.role == dataset.Rate }) {
		return nil, nil
	}
	byPoint := map[int]metered{}
	for i, sample := range m.problem.Samples {
		if sample.Mean < 0 {
			return nil, nil
		}
		if sample.Mean > 0 && len(sample.Use) > 0 {
			byPoint[m.samples[i]] = metered{sample, m.samples[i]}
		}
	}
	var samples []metered
	for _, point := range slices.Sorted(maps.Keys(byPoint)) {
		samples = append(samples, byPoint[point])
	}
	if len(samples) < leastMetered {
		return nil, nil
	}
	names := samples[0].Config.Meters()
	incomplete := func(s metered) bool {
		return slices.ContainsFunc(names, func(name string) bool { use, found := s.Use[name]; return !found || !finite(use) })
	}
	if len(names) == 0 || slices.ContainsFunc(samples, incomplete) {
		return nil, nil
	}
	d := &demands{sign: signOf(samples, names), regions: m.layout.regions()}
	for _, name := range names {
		learned, err := m.learnMeter(name, samples, d.sign)
		if err != nil {
			return nil, err
		}
		d.meters = append(d.meters, learned)
	}
	for _, s := range samples {
		d.regions[s.point] = noRegion
		d.typical += d.sign * math.Log(s.Mean) / float64(len(samples))
	}
	return d, nil
}

func (s metered) logUse(name string) float64 { return math.Log(max(s.Use[name], leastUse)) }

// signOf takes the reading of the metric under which the demands vary least.
func signOf(samples []metered, names []string) float64 {
	variation := func(sign float64) (sum float64) {
		for _, name := range names {
			var values []float64
			for _, s := range samples {
				values = append(values, s.logUse(name)-sign*math.Log(s.Mean))
			}
			// A meter that is all but idle varies wildly under either reading, and the logarithm keeps it from deciding.
			sum += math.Log(stat.Variance(values, nil) + square(repeatability))
		}
		return sum
	}
	if variation(-1) < variation(1) {
		return -1
	}
	return 1
}

func (m *Model) learnMeter(name string, samples []metered, sign float64) (meter, error) {
	learned := meter{isCPU: dataset.Resource(name) == dataset.CPU, busiest: math.Inf(-1), limits: m.limitsOf(name)}
	fastest := math.Inf(-1)
	for _, s := range samples {
		fastest, learned.busiest = max(fastest, sign*math.Log(s.Mean)), max(learned.busiest, s.logUse(name))
	}
	least := math.Inf(-1)
	if lowest := slices.Min(learned.limits); !learned.isCPU && finite(lowest) {
		least = lowest - fastest - math.Log(headroom)
	}
	observed := make([]observation, len(samples))
	for i, s := range samples {
		// A demand is taken to scatter as the metric does, which is so wherever its limit binds.
		observed[i], _ = m.observation(s.point)
		observed[i].value = max(s.logUse(name)-sign*math.Log(s.Mean), least)
	}
	p := newPrior(m.layout, nil, observed)
	p.ofDemand = true
	points := slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.distinct, m.samples))))
	fitted, err := newMixture(p, observed, len(points), m.problem.Seed)
	if err != nil {
		return meter{}, err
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

func (m *Model) limitsOf(name string) []float64 {
	limits := slices.Repeat([]float64{math.Inf(1)}, len(m.layout.levels))
	set := func(point int, config dataset.Config) {
		if limit, limited := config.Limit(name); limited {
			limits[point] = math.Log(limit)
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

// regions gives one number to the points that differ only in their limits on rates.
func (l *layout) regions() []int32 {
	regions := make([]int32, len(l.levels))
	for k, a := range l.axes {
		if a.role == dataset.Rate {
			continue
		}
		numbers := map[[2]int32]int32{}
		for point, row := range l.levels {
			key := [2]int32{regions[point], row[k]}
			if _, seen := numbers[key]; !seen {
				numbers[key] = int32(len(numbers))
			}
			regions[point] = numbers[key]
		}
	}
	return regions
}
