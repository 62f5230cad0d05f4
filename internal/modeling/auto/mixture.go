package auto

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
)

// These limits bound time and memory whatever the size of the problem.
const (
	// maxSearched observations choose the hypotheses, and maxConditioned inform
	// the predictions.
	maxSearched, maxConditioned = 96, 600
	minProcesses, maxProcesses  = 4, 64
	// predictionWork is roughly the multiplications that predicting may take
	// before fewer processes are used.
	predictionWork = 1e9
	// From manyObservations on, each particle costs so much that there are fewer, down to leastPopulation.
	manyObservations, leastPopulation = 32, 32
	// A model has several demands to fit, so each gets fewer of all these.
	demandPopulation, demandSearched, demandProcesses = 48, 32, 16
)

// mixture is an equally weighted set of processes.
type mixture struct {
	processes []*process
	// observed is what the processes were conditioned on.
	observed []observation
	// wildChance has, for the point of each of those, the share of processes that hold it to be far from the rest.
	wildChance map[int]float64
	// spread is the prior's.
	spread float64
	// shares is the posterior chance of each guide, and byUtilisation that of the demands giving the surface.
	shares        map[*guide]float64
	byUtilisation float64
}

// newMixture is told how many points it will be asked about.
func newMixture(p *prior, observed []observation, points int, seed uint64) (*mixture, error) {
	random := rand.New(rand.NewPCG(seed, 1))
	work := func(n int) int { return (points + 2*n) * (n + 1) * (n/2 + 4*len(p.axes) + 40) }
	n := min(len(observed), maxConditioned)
	for n > maxSearched && work(n) > 2*predictionWork {
		n = n * 9 / 10
	}
	size, searched, mostProcesses := population, maxSearched, maxProcesses
	if p.ofDemand {
		size, searched, mostProcesses = demandPopulation, demandSearched, demandProcesses
	}
	if len(observed) > searched {
		observed = slices.Clone(observed)
		random.Shuffle(len(observed), func(i, j int) { observed[i], observed[j] = observed[j], observed[i] })
	}
	if n > manyObservations {
		size = max(size*manyObservations*manyObservations/(n*n), leastPopulation)
	}
	particles := search(p, observed[:min(n, searched)], size, random)

	m := &mixture{observed: observed[:n], wildChance: make(map[int]float64, n), spread: p.spread, shares: map[*guide]float64{}}
	var h hypothesis
	for _, each := range particles {
		p.decode(&h, each.coordinates)
		m.shares[h.guide] += h.trust / float64(size)
		if h.utilisation.demands != nil {
			m.byUtilisation += 1 / float64(size)
		}
	}
	count := min(max(predictionWork/work(n), minProcesses), mostProcesses, size)
	for i := range count {
		m.add(p, particles[i*size/count], random)
	}
	if len(m.processes) == 0 {
		return nil, errors.New("no model fits these samples: check the metric's column for values of the wrong size")
	}
	for i, o := range m.observed {
		count := 0.0
		for _, fitted := range m.processes {
			if fitted.wild[i] >= farOut {
				count++
			}
		}
		m.wildChance[o.point] = count / float64(len(m.processes))
	}
	return m, nil
}

// add conditions a particle's hypothesis on all the observations, of which it has seen the first.
func (m *mixture) add(p *prior, from particle, random *rand.Rand) {
	fitted := &process{wild: make([]wildness, len(m.observed))}
	copy(fitted.wild, from.wild)
	p.decode(&fitted.hypothesis, from.coordinates)
	likelihood := fitted.condition(m.observed, fitted.wild)
	if finite(likelihood) && len(from.wild) < len(m.observed) && fitted.redrawWild(fitted.wild, 1, random) {
		likelihood = fitted.condition(m.observed, fitted.wild)
	}
	if finite(likelihood) {
		m.processes = append(m.processes, fitted)
	}
}

func (m *mixture) beliefs(points []int) []belief {
	return blend(len(points), m.processes, func(p *process) []belief { return p.beliefs(points) })
}

// blend is the one belief that stands for the processes'. Each counts by the height of
// its density, which is near their median, so that a vague one cannot drag the rest.
func blend(size int, processes []*process, ask func(*process) []belief) []belief {
	blended, weights, deviations := make([]belief, size), make([]float64, size), make([]float64, size)
	for _, p := range processes {
		for i, b := range ask(p) {
			weight, gap := 1/math.Sqrt(b.variance+b.noise+square(leastSpread)), b.mean-blended[i].mean
			noise := b.noise
			if b.sampled {
				// Here the sharpest would be whichever takes the run for exact. All count
				// alike, and their deviations are averaged, which the vaguest drag less than variances.
				deviations[i] += math.Sqrt(b.variance)
				weight, b.variance, noise = 1, 0, math.Sqrt(noise)
			}
			// West's update (CACM 22:9, 1979).
			weights[i] += weight
			blended[i].mean += gap * weight / weights[i]
			blended[i].variance += weight * (b.variance + gap*(b.mean-blended[i].mean))
			blended[i].noise += weight * noise
			blended[i].sampled = b.sampled
		}
	}
	for i, weight := range weights {
		blended[i].variance = blended[i].variance/weight + square(deviations[i]/weight)
		blended[i].noise /= weight
		if blended[i].sampled {
			blended[i].noise = square(blended[i].noise)
		}
	}
	return blended
}
