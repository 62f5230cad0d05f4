package auto

import (
	"errors"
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
	// From manyObservations on, the posterior is narrow and far from the prior,
	// so fewer particles take more steps.
	manyObservations = 32
)

// mixture is an equally weighted set of processes.
type mixture struct {
	processes []*process
	// observed is what the processes were conditioned on.
	observed []observation
	// shares is the posterior chance of each guide.
	shares map[*guide]float64
}

// newMixture is told how many points it will be asked about.
func newMixture(p *prior, observed []observation, points int, seed uint64) (*mixture, error) {
	random := rand.New(rand.NewPCG(seed, 1))
	size, effort := population, 1
	if len(observed) >= manyObservations {
		size, effort = population/4, 3
	}
	particles := search(p, choose(observed, maxSearched, random), size, effort, random)

	m := &mixture{shares: map[*guide]float64{}}
	var h hypothesis
	for _, each := range particles {
		p.decode(&h, each.coordinates)
		m.shares[h.guide] += h.trust / float64(size)
	}
	work := func(n int) int { return (points + n) * (n + 1) * (n/2 + 4*len(p.axes) + 40) }
	n := min(len(observed), maxConditioned)
	for n > maxSearched && work(n) > 2*predictionWork {
		n = n * 9 / 10
	}
	observed = choose(observed, n, random)
	m.observed = observed
	count := min(max(predictionWork/work(n), minProcesses), maxProcesses, size)
	for i := range count {
		fitted := &process{}
		p.decode(&fitted.hypothesis, particles[i*size/count].coordinates)
		if finite(fitted.condition(observed)) {
			m.processes = append(m.processes, fitted)
		}
	}
	if len(m.processes) == 0 {
		return nil, errors.New("no model fits these samples: check the metric's column for values of the wrong size")
	}
	return m, nil
}

// choose returns all the items, or limit of them at random.
func choose[T int | observation](items []T, limit int, random *rand.Rand) []T {
	if len(items) <= limit {
		return items
	}
	items = slices.Clone(items)
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items[:limit]
}

// nugget is the variance that no neighbour explains at a point.
func (m *mixture) nugget(point int) float64 {
	var s placedPoint
	sum := 0.0
	for _, p := range m.processes {
		p.place(&s, point)
		sum += s.nugget
	}
	return sum / float64(len(m.processes))
}

func (m *mixture) beliefs(points []int) []belief {
	return blend(len(points), m.processes, func(p *process) []belief { return p.beliefs(points) })
}

// blend matches the first two moments of the processes' beliefs.
func blend(size int, processes []*process, ask func(*process) []belief) []belief {
	blended := make([]belief, size)
	for count, p := range processes {
		for i, b := range ask(p) {
			// Welford's update.
			gap := b.mean - blended[i].mean
			blended[i].mean += gap / float64(count+1)
			blended[i].variance += b.variance + gap*(b.mean-blended[i].mean)
		}
	}
	for i := range blended {
		blended[i].variance /= float64(len(processes))
	}
	return blended
}
