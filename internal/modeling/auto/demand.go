package auto

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"harness/internal/dataset"
)

// leastMetered is the fewest samples of which each can be predicted from the others.
const leastMetered = 3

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

// metered is a sample with a positive metric, and with its use of resources.
type metered struct {
	dataset.Sample
	point int
}

// meteredOf takes samples and the point of each. It is in order of point, and empty if any sample is negative.
func meteredOf(samples []dataset.Sample, points []int) (all []metered) {
	byPoint := map[int]metered{}
	for i, sample := range samples {
		if sample.Mean < 0 {
			return nil
		}
		if sample.Mean > 0 && len(sample.Use) > 0 {
			byPoint[points[i]] = metered{sample, points[i]}
		}
	}
	for _, point := range slices.Sorted(maps.Keys(byPoint)) {
		all = append(all, byPoint[point])
	}
	return all
}

// newDemands is nil unless enough samples have their use of resources. It is also nil if no limit
// varies: the demands are then the metric in another form, and no easier to learn.
func (m *Model) newDemands() (*demands, error) {
	if !slices.ContainsFunc(m.layout.axes, func(a axis) bool { return a.role == dataset.Rate }) {
		return nil, nil
	}
	samples := meteredOf(m.problem.Samples, m.samples)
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
		learned, err := m.learnMeter(name, samples, d)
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
