package auto

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

const (
	population = 128
	// The likelihood comes in over the first rounds and is whole for the rest.
	warmingRounds, settlingRounds = 10, 2
	// moves is how many steps a particle takes in a round, and movedCoordinates how many coordinates a step changes.
	moves, movedCoordinates = 5, 8
	// maxWorkers leaves each enough particles to be worth its start.
	maxWorkers = 8
)

// particle is a hypothesis, as the prior's coordinates, with the wildness of
// each observation. Both are shared and never changed.
type particle struct {
	coordinates coordinates
	wild        []wildness
	likelihood  float64
}

// search draws size hypotheses from their posterior by sequential Monte Carlo
// with tempering (Del Moral, Doucet and Jasra, 2006). A handful of samples
// cannot single one out, and the best alone would claim too much.
func search(p *prior, observed []observation, size int, random *rand.Rand) []particle {
	particles := make([]particle, size)
	walkers := make([]walker, min(runtime.GOMAXPROCS(0), maxWorkers))
	// Each particle has its own random numbers, so the draws do not depend on the number of processors.
	each := func(step func(*walker, *particle)) {
		seed := random.Uint64()
		var workers sync.WaitGroup
		for w := range walkers {
			workers.Go(func() {
				for i := w; i < size; i += len(walkers) {
					walkers[w].prior, walkers[w].observed, walkers[w].random = p, observed, rand.New(rand.NewPCG(seed, uint64(i)))
					step(&walkers[w], &particles[i])
				}
			})
		}
		workers.Wait()
	}
	each((*walker).start)
	if len(observed) == 0 {
		return particles
	}
	heat := 0.0
	for round := range warmingRounds + settlingRounds {
		if next := square(float64(round+1) / warmingRounds); next <= 1 {
			particles, heat = resample(particles, next-heat, random), next
		}
		each(func(w *walker, current *particle) {
			for range moves {
				w.move(current, heat)
			}
			if round%2 == 1 {
				w.redrawWild(current, heat)
			}
		})
	}
	return particles
}

// walker moves one particle at a time.
type walker struct {
	prior    *prior
	observed []observation
	random   *rand.Rand
	scratch  process
}

func (w *walker) likelihood(u coordinates, wild []wildness) float64 {
	w.prior.decode(&w.scratch.hypothesis, u)
	if likelihood := w.scratch.condition(w.observed, wild); finite(likelihood) {
		return likelihood
	}
	return math.Inf(-1)
}

func (w *walker) start(fresh *particle) {
	*fresh = particle{coordinates: make(coordinates, w.prior.dimensions()), wild: make([]wildness, len(w.observed))}
	for k := range fresh.coordinates {
		fresh.coordinates[k] = w.random.NormFloat64()
	}
	fresh.likelihood = w.likelihood(fresh.coordinates, fresh.wild)
}

// move is one step of Metropolis and Hastings.
func (w *walker) move(current *particle, heat float64) {
	proposed := propose(current.coordinates, w.random)
	if likelihood := w.likelihood(proposed, current.wild); math.Log(w.random.Float64()) < heat*(likelihood-current.likelihood) {
		current.coordinates, current.likelihood = proposed, likelihood
	}
}

func (w *walker) redrawWild(current *particle, heat float64) {
	wild := slices.Clone(current.wild)
	if finite(w.likelihood(current.coordinates, wild)) && w.scratch.redrawWild(wild, heat, w.random) {
		current.wild, current.likelihood = wild, w.likelihood(current.coordinates, wild)
	}
}

// propose moves some coordinates in a way that leaves the prior unchanged
// (preconditioned Crank-Nicolson), so that likelihoods alone decide acceptance.
func propose(from coordinates, random *rand.Rand) coordinates {
	to := slices.Clone(from)
	step := 0.2 + 0.8*random.Float64()
	for range movedCoordinates {
		k := random.IntN(len(to))
		if random.IntN(3) == 0 {
			// With many axes, the coordinates that they share would seldom be picked.
			k = random.IntN(atAxes)
		}
		to[k] = math.Sqrt(1-step*step)*to[k] + step*random.NormFloat64()
	}
	return to
}

// resample draws systematically, by each likelihood raised to power.
func resample(particles []particle, power float64, random *rand.Rand) []particle {
	weights := make([]float64, len(particles))
	for i, p := range particles {
		weights[i] = power * p.likelihood
	}
	total := floats.LogSumExp(weights)
	drawn := make([]particle, len(particles))
	offset, source, reached := random.Float64(), -1, 0.0
	for i := range drawn {
		for reached <= (float64(i)+offset)/float64(len(drawn)) && source < len(particles)-1 {
			source++
			reached += math.Exp(weights[source] - total)
		}
		drawn[i] = particles[source]
	}
	return drawn
}
