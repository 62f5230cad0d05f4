package packing

import (
	"math/rand/v2"
)

const (
	climbs = 30
	// climbingSteps bounds the items tried, once each tenant has had one turn.
	climbingSteps = 20_000_000
	// sizeShare is the weight of a selection's size beside its overflow, which it only breaks ties of.
	sizeShare = 1e-6
)

// leastOverflow looks for a selection that fits, or else the one that needs the
// least beyond the capacity, by hill climbing with random restarts.
func (k *knapsack) leastOverflow(random *rand.Rand) selection {
	var best selection
	steps := climbingSteps
	for range climbs {
		now := make(selection, len(k.slots))
		for slot, kind := range k.slots {
			now[slot] = kind.items[random.IntN(len(kind.items))]
		}
		for improved := true; improved && steps > 0; {
			improved = false
			for slot, kind := range k.slots {
				others, least := now.use().plus(now[slot].use, -1), k.overflow(now.use())
				for _, it := range kind.items {
					if overflow := k.overflow(others.plus(it.use, 1)); overflow < least {
						now[slot], least, improved = it, overflow, true
					}
				}
				steps -= len(kind.items)
			}
		}
		if k.fits(now.use()) {
			return now
		}
		if best == nil || k.overflow(now.use()) < k.overflow(best.use()) {
			best = now
		}
	}
	return best
}

// overflow sums the shares by which the resources are exceeded.
func (k *knapsack) overflow(use usage) (sum float64) {
	for r := range k.resources {
		share := float64(use[r]) / float64(k.capacity[r])
		sum += max(share-1, 0) + sizeShare*share
	}
	return sum
}
