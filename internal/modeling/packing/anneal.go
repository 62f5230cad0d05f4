package packing

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	restarts       = 8
	movesPerTenant = 1000
	// coreSize is how many of a kind's items, those of least regret, a move may choose.
	coreSize = 256
	// The temperature starts at this share of the range of a tenant's score, and falls by cooling.
	firstTemperature, cooling = 0.03, 1e-3
)

// core is a kind's most promising items, in two orders.
type core struct{ byRegret, byScore []item }

// anneal improves a selection that fits by simulated annealing with restarts.
// In a move, one tenant takes a random item, and another the best that then fits.
func (k *knapsack) anneal(ctx context.Context, start selection, random *rand.Rand) selection {
	tenants := len(k.slots)
	if tenants < 2 {
		return start
	}
	var cores []core
	for _, kind := range k.kinds {
		items := kind.byRegret()
		items = items[:min(len(items), coreSize)]
		byScore := slices.SortedStableFunc(slices.Values(items), func(a, b item) int { return cmp.Compare(b.score, a.score) })
		cores = append(cores, slices.Repeat([]core{{items, byScore}}, len(kind.tenants))...)
	}
	best, bestScore, moves := slices.Clone(start), start.score(), movesPerTenant*tenants
	for restart := 0; restart < restarts && ctx.Err() == nil; restart++ {
		now, score, spare := slices.Clone(start), start.score(), k.capacity.plus(start.use(), -1)
		temperature, decay := firstTemperature*(k.bound-k.worst)/float64(tenants), math.Pow(cooling, 1/float64(moves))
		for range moves {
			temperature *= decay
			a := random.IntN(tenants)
			b := (a + 1 + random.IntN(tenants-1)) % tenants
			// Squaring favours the items of least regret.
			draw := random.Float64()
			taken := &cores[a].byRegret[int(draw*draw*float64(len(cores[a].byRegret)))]
			room := spare.plus(now[a].use, 1).plus(now[b].use, 1).plus(taken.use, -1)
			answer := bestWithin(cores[b].byScore, &now[b], &room)
			if answer == nil {
				continue
			}
			gain := taken.score + answer.score - now[a].score - now[b].score
			if gain < -temperature*random.ExpFloat64() {
				continue
			}
			now[a], now[b], score, spare = *taken, *answer, score+gain, room.plus(answer.use, -1)
			if score > bestScore {
				bestScore = score
				copy(best, now)
			}
		}
	}
	return best
}

// bestWithin returns the best of the items and the one held that fits the room, or nil.
func bestWithin(byScore []item, held *item, room *usage) *item {
	if !held.use.within(room) {
		held = nil
	}
	for i := range byScore {
		if it := &byScore[i]; held != nil && it.score <= held.score {
			break
		} else if it.use.within(room) {
			return it
		}
	}
	return held
}
