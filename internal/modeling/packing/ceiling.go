package packing

import (
	"math"
	"slices"
)

// A ceiling counts its resource in at most maxCells cells, and in fewer where
// that would take more than ceilingSteps.
const (
	maxCells     = 4096
	ceilingSteps = 30_000_000
)

// ceiling bounds what the last slots can score. It keeps to the limit on one
// resource, and pays the price of the others. Unlike prices alone, it knows that
// a second large item will not fit.
type ceiling struct {
	resource int
	cell     int64
	// prices has a zero for the resource.
	prices []float64
	// best is the greatest net score of the slots from the first index on, within the second's cells.
	best [][]float64
}

func (k *knapsack) newCeiling(resource int) ceiling {
	c := ceiling{resource: resource, prices: slices.Clone(k.prices), best: make([][]float64, len(k.slots)+1)}
	c.prices[resource] = 0
	nets, choices := map[*kind]map[int64]float64{}, 0
	for _, kind := range k.kinds {
		nets[kind] = map[int64]float64{}
		for _, it := range kind.items {
			use := it.use[resource]
			if net, found := nets[kind][use]; !found || it.net(c.prices) > net {
				nets[kind][use] = it.net(c.prices)
			}
			c.cell = gcd(c.cell, use)
		}
		choices += len(kind.tenants) * len(nets[kind])
	}
	c.cell = max(c.cell, 1)
	c.cell *= 1 + k.capacity[resource]/c.cell/int64(min(maxCells, ceilingSteps/choices)+1)
	c.best[len(k.slots)] = make([]float64, k.capacity[resource]/c.cell+1)
	for slot, kind := range slices.Backward(k.slots) {
		later := c.best[slot+1]
		best := slices.Repeat([]float64{math.Inf(-1)}, len(later))
		for use, net := range nets[kind] {
			// Rounding a use down can only raise the bound.
			cells := int(use / c.cell)
			for room := cells; room < len(best); room++ {
				best[room] = max(best[room], net+later[room-cells])
			}
		}
		c.best[slot] = best
	}
	return c
}

// headroom is the most that the slots from the given one on can score with the spare capacity.
func (k *knapsack) headroom(slot int, spare *usage) float64 {
	least := math.Inf(1)
	for i := range k.ceilings {
		c := &k.ceilings[i]
		bound := c.best[slot][spare[c.resource]/c.cell]
		for r, price := range c.prices {
			bound += price * float64(spare[r])
		}
		least = min(least, bound)
	}
	return least
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
