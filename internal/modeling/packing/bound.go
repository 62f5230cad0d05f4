package packing

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The steps of the search for prices shrink geometrically, to a millionth of the first.
const (
	pricingSteps = 400
	pricingDecay = 0.966
)

// price sets the bound and orders the items by regret, by Lagrangian relaxation. At any
// prices, a selection that fits scores at most the capacity's price plus each
// tenant's best score net of prices; it falls short of that by at least its
// items' regrets. Subgradient descent finds the prices that make this tightest.
func (k *knapsack) price() {
	step := 0.0
	for _, kind := range k.slots {
		lowest := kind.items[len(kind.items)-1].score
		step, k.worst = step+(kind.items[0].score-lowest)/4, k.worst+lowest
	}
	// A price is for the whole capacity, which puts the resources on one scale.
	prices, tightest := make([]float64, k.resources), make([]float64, k.resources)
	k.bound = math.Inf(1)
	for range pricingSteps {
		bound, use := k.relax(prices)
		if bound < k.bound {
			k.bound = bound
			copy(tightest, prices)
		}
		excess := make([]float64, k.resources)
		for r := range excess {
			excess[r] = float64(use[r])/float64(k.capacity[r]) - 1
			if prices[r] == 0 {
				excess[r] = max(excess[r], 0)
			}
		}
		length := floats.Norm(excess, 2)
		if length == 0 {
			break
		}
		for r := range prices {
			prices[r] = max(prices[r]+step*excess[r]/length, 0)
		}
		step *= pricingDecay
	}
	k.prices = k.perUnit(tightest)
	for _, kind := range k.kinds {
		best := kind.favourite(k.prices).net(k.prices)
		for i := range kind.items {
			kind.items[i].regret = best - kind.items[i].net(k.prices)
		}
		slices.SortStableFunc(kind.items, func(a, b item) int { return cmp.Compare(a.regret, b.regret) })
	}
	for r := range k.resources {
		k.ceilings = append(k.ceilings, k.newCeiling(r))
	}
}

// relax lets each tenant buy what it likes, and returns the bound and what is bought.
func (k *knapsack) relax(prices []float64) (bound float64, use usage) {
	bound = floats.Sum(prices)
	perUnit := k.perUnit(prices)
	for _, kind := range k.kinds {
		best := kind.favourite(perUnit)
		bound, use = bound+float64(len(kind.tenants))*best.net(perUnit), use.plus(best.use, len(kind.tenants))
	}
	return bound, use
}

func (k *knapsack) perUnit(prices []float64) []float64 {
	perUnit := make([]float64, len(prices))
	for r, price := range prices {
		perUnit[r] = price / float64(k.capacity[r])
	}
	return perUnit
}

func (k *kind) favourite(perUnit []float64) *item {
	best, most := 0, math.Inf(-1)
	for i := range k.items {
		if net := k.items[i].net(perUnit); net > most {
			best, most = i, net
		}
	}
	return &k.items[best]
}

func (it *item) net(perUnit []float64) float64 {
	net := it.score
	for r, price := range perUnit {
		net -= price * float64(it.use[r])
	}
	return net
}
