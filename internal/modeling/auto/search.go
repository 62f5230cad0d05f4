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
	warmingRounds, settlingRounds = 12, 4
	// movedCoordinates is how many coordinates a proposal changes on average.
	movedCoordinates = 5.0
	// maxWorkers leaves each enough particles to be worth its start.
	maxWorkers = 8
)

// particle is a hypothesis, as the prior's coordinates. Those are shared and
// never changed.
type particle struct {
	coordinates []float64
	likelihood  float64
}

// search draws size hypotheses from their posterior by sequential Monte Carlo
// with tempering (Del Moral, Doucet and Jasra, 2006). A handful of samples
// cannot single one out, and the best alone would claim too much.
func search(p *prior, observed []observation, size, effort int, random *rand.Rand) []particle {
	// Only the likelihoods are worked out in parallel, so the draws do not depend on the number of processors.
	scratches := make([]process, min(runtime.GOMAXPROCS(0), maxWorkers))
	evaluate := func(batch []particle) {
		var workers sync.WaitGroup
		for w := range scratches {
			workers.Go(func() {
				for i := w; i < len(batch); i += len(scratches) {
					p.decode(&scratches[w].hypothesis, batch[i].coordinates)
					batch[i].likelihood = scratches[w].condition(observed)
				}
			})
		}
		workers.Wait()
	}
	particles := make([]particle, size)
	for i := range particles {
		particles[i].coordinates = make([]float64, p.dimensions())
		for k := range particles[i].coordinates {
			particles[i].coordinates[k] = random.NormFloat64()
		}
	}
	evaluate(particles)
	if len(observed) < 2 {
		return particles
	}
	heat, proposed, thresholds := 0.0, make([]particle, size), make([]float64, size)
	for round := range warmingRounds + settlingRounds {
		if next := square(float64(round+1) / warmingRounds); next <= 1 {
			particles, heat = resample(particles, next-heat, random), next
		}
		for range effort {
			for i, current := range particles {
				proposed[i].coordinates = propose(current.coordinates, random)
				thresholds[i] = math.Log(random.Float64())
			}
			evaluate(proposed)
			for i, current := range particles {
				if thresholds[i] < heat*(proposed[i].likelihood-current.likelihood) {
					particles[i] = proposed[i]
				}
			}
		}
	}
	return particles
}

// propose moves some coordinates in a way that leaves the prior unchanged
// (preconditioned Crank-Nicolson), so that likelihoods alone decide acceptance.
func propose(from []float64, random *rand.Rand) []float64 {
	to := slices.Clone(from)
	step := 0.2 + 0.8*random.Float64()
	for range int(movedCoordinates) {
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
