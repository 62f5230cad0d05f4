// Package recommend finds the cheapest configurations that meet a service
// level. Of the project it imports dataset and modeling.
package recommend

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling"
)

// costDigits is the precision at which costs tie, whatever the order of their terms.
const costDigits = 12

// Price is what one unit of a parameter costs.
type Price struct {
	Name    string
	PerUnit float64
	// IsLoad marks an arrival rate, which costs nothing, and of which more is wanted.
	IsLoad bool
}

// Prices make a configuration's cost. A parameter without one is free.
type Prices []Price

// Cost is the sum of each level times its price.
func (p Prices) Cost(config dataset.Config) float64 {
	sum := 0.0
	for _, price := range p {
		sum += price.PerUnit * config[price.Name].Float()
	}
	return modeling.Significant(sum, costDigits)
}

// Even prices the parameters alike: a cost is the mean share of their highest
// levels, which must be above 0.
func Even(space dataset.Space) Prices {
	prices := make(Prices, len(space))
	for i, p := range space {
		prices[i] = Price{Name: p.Name, PerUnit: 1 / (float64(len(space)) * slices.MaxFunc(p.Levels, dataset.Value.Compare).Float())}
	}
	return prices
}

// Choice is an option that meets the service level.
type Choice struct {
	modeling.Option
	Cost float64
}

// Cheapest lists up to count fit options whose whole interval meets the level, the cheapest
// first, and of equal costs the one with the highest arrival rate, and then the safest. Each needs less
// of something, or holds a higher rate, than every one before it. If none meets it, the error wraps modeling.ErrUnmet.
func Cheapest(options []modeling.Option, level modeling.ServiceLevel, prices Prices, count int) ([]Choice, error) {
	if err := validate(options, prices); err != nil {
		return nil, err
	}
	meeting, err := level.Meeting(slices.DeleteFunc(slices.Clone(options), func(o modeling.Option) bool { return !o.Eligible() }))
	if err != nil {
		return nil, err
	}
	ranked := make([]Choice, len(meeting))
	for i, o := range meeting {
		ranked[i] = Choice{o, prices.Cost(o.Config)}
	}
	safety := func(c Choice) float64 { return level.Direction.Score(c.Cautious(level.Direction)) }
	slices.SortFunc(ranked, func(a, b Choice) int {
		if order := cmp.Or(cmp.Compare(a.Cost, b.Cost), cmp.Compare(prices.load(b.Config), prices.load(a.Config)), cmp.Compare(safety(b), safety(a))); order != 0 {
			return order
		}
		return cmp.Compare(a.Config.Key(), b.Config.Key())
	})
	var chosen []Choice
	for _, c := range ranked {
		if len(chosen) < count && !slices.ContainsFunc(chosen, func(cheaper Choice) bool {
			return !prices.saves(c.Config, cheaper.Config) && prices.load(c.Config) <= prices.load(cheaper.Config)
		}) {
			chosen = append(chosen, c)
		}
	}
	return chosen, nil
}

// load is a configuration's level of the parameter that is the load, or 0.
func (p Prices) load(config dataset.Config) float64 {
	if i := slices.IndexFunc(p, func(price Price) bool { return price.IsLoad }); i >= 0 {
		return config[p[i].Name].Float()
	}
	return 0
}

// saves reports whether a spends less than b on some parameter.
func (p Prices) saves(a, b dataset.Config) bool {
	return slices.ContainsFunc(p, func(price Price) bool {
		return price.PerUnit*a[price.Name].Float() < price.PerUnit*b[price.Name].Float()
	})
}

func validate(options []modeling.Option, prices Prices) error {
	if !slices.ContainsFunc(prices, func(p Price) bool { return p.PerUnit != 0 || p.IsLoad }) {
		return errors.New("nothing has a price, so no configuration is cheaper than another; give some parameter a price above 0")
	}
	for _, price := range prices {
		if !(price.PerUnit >= 0) || math.IsInf(price.PerUnit, 0) {
			return fmt.Errorf("the price of %s is %v; give a number from 0 up", price.Name, price.PerUnit)
		}
		for _, o := range options {
			if level, found := o.Config[price.Name]; !found || level.Kind() == dataset.Categorical {
				return fmt.Errorf("%s has no amount of %s to put a price on; leave that price out", o.Config, price.Name)
			}
		}
	}
	return nil
}
