package packing

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// The first round of annealing is short, as it only has to give the exact search a start.
	quickMoves, thoroughMoves = 60, 600
	restarts                  = 8
	// coreSize is how many of a kind's items, those of least regret, a move may choose.
	coreSize = 400
	// The temperature, and the fine for overflowing by an equal share of a
	// resource, go from first to last, in ranges of a tenant's score.
	firstTemperature, lastTemperature = 0.02, 0.0002
	firstFine, lastFine               = 0.003, 1e4
)

// anneal makes one run of simulated annealing, with the given moves for each
// tenant, and returns the best selection that fit, or nil. In a move, one tenant
// takes a random item and another answers with its best. A run may overflow the
// capacity, at the resources' prices and a rising fine, or no tenant could get
// an item that takes a little from many others. Halfway, the fine is
// prohibitive, and the temperature starts again.
func (k *knapsack) anneal(ctx context.Context, start selection, movesPerTenant int, random *rand.Rand) (best selection) {
	tenants := len(k.slots)
	if tenants < 2 {
		return nil
	}
	now, score, spare := slices.Clone(start), start.score(), k.capacity.plus(start.use(), -1)
	bestScore, span := math.Inf(-1), (k.bound-k.worst)/float64(tenants)
	charges := make([]float64, k.resources)
	for round := 0; round < movesPerTenant && ctx.Err() == nil; round++ {
		halves := 2 * float64(round) / float64(movesPerTenant)
		temperature := span * firstTemperature * math.Pow(lastTemperature/firstTemperature, math.Mod(halves, 1))
		fine := span * firstFine * math.Pow(lastFine/firstFine, min(halves*halves, 1))
		for r := range charges {
			charges[r] = k.prices[r] + fine*float64(tenants)/float64(k.capacity[r])
		}
		for a := range tenants {
			b := (a + 1 + random.IntN(tenants-1)) % tenants
			// Squaring favours the items of least regret.
			draw, core := random.Float64(), k.slots[a].core()
			taken := &core[int(draw*draw*float64(len(core)))]
			room := spare.plus(now[b].use, 1)
			before := now[a].score + now[b].worth(&room, charges)
			room = room.plus(now[a].use, 1).plus(taken.use, -1)
			answer, worth := bestAnswer(k.slots[b].core(), &now[b], &room, charges)
			if taken.score+worth-before < -temperature*random.ExpFloat64() {
				continue
			}
			score += taken.score + answer.score - now[a].score - now[b].score
			now[a], now[b], spare = *taken, *answer, room.plus(answer.use, -1)
			if score > bestScore && (&usage{}).within(&spare) {
				best, bestScore = append(best[:0], now...), score
			}
		}
	}
	return best
}

func (k *kind) core() []item { return k.items[:min(len(k.items), coreSize)] }

func bestAnswer(items []item, held *item, room *usage, charges []float64) (*item, float64) {
	best, most := held, held.worth(room, charges)
	for i := range items {
		if it := &items[i]; it.score > most {
			if worth := it.worth(room, charges); worth > most {
				best, most = it, worth
			}
		}
	}
	return best, most
}

// worth is the item's score less the charges for what it uses beyond the room.
func (it *item) worth(room *usage, charges []float64) float64 {
	worth := it.score
	for r, charge := range charges {
		worth -= charge * float64(max(it.use[r]-room[r], 0))
	}
	return worth
}
