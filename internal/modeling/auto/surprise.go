package auto

import (
	"math"
	"slices"
)

const (
	// likelyWild is the chance from which a sample is taken to be wild.
	likelyWild = 0.5
	// surprising is how many deviations from its forecast make a run doubtful.
	surprising = 3.5
	// unsurprising is how many deviations from what the others say leave a run beyond doubt.
	unsurprising = 1
	// erratic is how many times the expected deviation makes a sample's runs doubtful.
	erratic = 4
	// settlingRuns is the fewest among which the outlier filter can reject one that is plainly off.
	settlingRuns = 5
)

func (m *Model) mayBeWild(o observation) bool { return m.mixture.wildChance[o.point] > likelyWild }

// firstWild is the earliest sample of one or two runs that lies far from what the others say, by its index in the problem.
func (m *Model) firstWild() (int, bool) {
	i := slices.IndexFunc(m.samples, func(point int) bool {
		o, _ := m.observation(point)
		return !o.showsItsNoise() && m.mayBeWild(o)
	})
	return i, i >= 0
}

// Suspects lists the members that need another run before they can be believed: a single run that
// is wild, the latest if it is far from its forecast, and a few runs that disagree with each other.
func (m *Model) Suspects() (members []int, err error) {
	suspect := map[int]bool{}
	var repeated []int
	for _, o := range m.observed {
		suspect[o.point] = o.runs == 1 && m.mayBeWild(o)
		if o.runs > 1 && o.runs < settlingRuns {
			repeated = append(repeated, o.point)
		}
	}
	for i, b := range m.mixture.beliefs(repeated) {
		o, _ := m.observation(repeated[i])
		suspect[o.point] = o.stated*o.runs > square(erratic)*max(b.noise, square(repeatability))
	}
	if last := len(m.samples) - 1; last >= fewSamples && !suspect[m.samples[last]] {
		if suspect[m.samples[last]], err = m.surprisedBy(last); err != nil {
			return nil, err
		}
	}
	for member, point := range m.members {
		if suspect[point] {
			members = append(members, member)
		}
	}
	return members, nil
}

// surprisedBy reports whether a sample is one run that the samples before it did not lead one to expect.
func (m *Model) surprisedBy(sample int) (bool, error) {
	o, _ := m.observation(m.samples[sample])
	if o.runs != 1 || m.fitsWell(o) {
		return false, nil
	}
	earlier, err := m.Earlier(sample)
	if err != nil {
		return false, err
	}
	forecast := earlier.mixture.beliefs([]int{o.point})[0]
	miss := m.scale.forward(earlier.scale.back(forecast.mean)) - o.value
	return math.Abs(miss) > surprising*math.Sqrt(forecast.variance+forecast.noise+square(repeatability)), nil
}

// fitsWell says that the other samples predict one closely. The hypotheses were chosen
// knowing it, which flatters it, but not so much that its forecast is worth another fit.
func (m *Model) fitsWell(o observation) bool {
	i := slices.IndexFunc(m.mixture.observed, func(seen observation) bool { return seen.point == o.point })
	if i < 0 {
		return false
	}
	b := m.mixture.leaveOneOut()[i]
	return math.Abs(b.mean-o.value) < unsurprising*math.Sqrt(b.variance+b.noise)
}

// Scatter is the relative deviation of a typical run from a smooth surface, be it noise or roughness.
func (m *Model) Scatter() (deviation float64) {
	for _, p := range m.mixture.processes {
		deviation += math.Sqrt(p.noise+p.nugget) / float64(len(m.mixture.processes))
	}
	return deviation
}
