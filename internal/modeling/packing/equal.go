package packing

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling"
)

// equal splits each resource evenly, whatever the weights and floors, and
// returns warnings on how that compares with the packing.
//
//nolint:staticcheck // Equal is the name of an allocation, so its warnings start with a capital.
func equal(p Problem, kinds []*kind, packed Allocation) (*Allocation, []error) {
	share := slices.Clone(p.Capacity)
	for r := range share {
		share[r].Amount = modeling.Significant(share[r].Amount/float64(len(p.Tenants)), digits)
	}
	options := make([]modeling.Option, len(p.Tenants))
	var short []string
	for _, kind := range kinds {
		t := p.Tenants[kind.tenants[0]]
		whole, within := interpolate(t.Options, share), slices.DeleteFunc(slices.Clone(t.Options), func(o modeling.Option) bool {
			return slices.ContainsFunc(share, func(r Resource) bool { return o.Config[r.Name].Float() > r.Amount })
		})
		if len(whole)+len(within) == 0 {
			return nil, []error{fmt.Errorf("Equal is left out, as tenant %s has no configuration within an equal share; add smaller levels to compare", t.Name)}
		}
		best := takeShare(whole, within, p.Direction)
		for _, tenant := range kind.tenants {
			options[tenant] = best
			if !t.accepts(best, p.Direction) {
				short = append(short, p.Tenants[tenant].Name)
			}
		}
	}
	even := newAllocation(p.Tenants, options)
	switch lead := p.Direction.Score(even.WeightedTotal - packed.WeightedTotal); {
	case len(short) > 0:
		return &even, []error{fmt.Errorf("Equal misses the floor of %s; take it only as a comparison", dataset.List(short))}
	case lead > tolerance*math.Abs(packed.WeightedTotal):
		return &even, []error{errors.New("Equal looks better than the packing, which keeps to the space's levels; measure levels at the equal share, and pack again")}
	}
	return &even, nil
}

// takeShare prefers an option that uses the whole share to one within it. That one may look
// better by noise alone, and would leave resources unused and flatter the packing.
func takeShare(whole, within []modeling.Option, direction dataset.Direction) modeling.Option {
	choices := slices.Concat(whole, within)
	for _, options := range [][]modeling.Option{whole, within} {
		if slices.ContainsFunc(options, modeling.Option.Eligible) {
			choices = slices.DeleteFunc(options, func(o modeling.Option) bool { return !o.Eligible() })
			break
		}
	}
	return slices.MaxFunc(choices, func(a, b modeling.Option) int {
		return cmp.Compare(direction.Score(a.Value), direction.Score(b.Value))
	})
}

// interpolate returns an option at the share for each setting of the other
// parameters that has options at all the levels round it. It is multilinear.
func interpolate(options []modeling.Option, share []Resource) []modeling.Option {
	brackets := make([]bracket, len(share))
	for r, resource := range share {
		brackets[r] = newBracket(options, resource)
	}
	type blend struct {
		modeling.Option
		weight float64
	}
	blends := map[string]*blend{}
	for _, o := range options {
		weight := 1.0
		for r, b := range brackets {
			weight *= b.weight(o.Config[share[r].Name].Float())
		}
		if weight == 0 {
			continue
		}
		config := maps.Clone(o.Config)
		for r, b := range brackets {
			config[share[r].Name] = dataset.Number(b.at)
		}
		sum := blends[config.Key()]
		if sum == nil {
			sum = &blend{Option: modeling.Option{Config: config, Basis: o.Basis}}
			blends[config.Key()] = sum
		} else {
			sum.Basis = modeling.Interpolated
		}
		sum.Value, sum.Low, sum.High, sum.weight = sum.Value+weight*o.Value, sum.Low+weight*o.Low, sum.High+weight*o.High, sum.weight+weight
		// Every prediction counts all the unsteady runs, so a sum could count one run several times.
		sum.Unsteady, sum.Unfit = max(sum.Unsteady, o.Unsteady), sum.Unfit || !o.Eligible()
	}
	var whole []modeling.Option
	for _, key := range slices.Sorted(maps.Keys(blends)) {
		if math.Abs(blends[key].weight-1) < tolerance {
			whole = append(whole, blends[key].Option)
		}
	}
	return whole
}

// bracket is the levels on either side of an amount.
type bracket struct{ below, at, above float64 }

// newBracket lowers an amount that is beyond every level to the highest.
func newBracket(options []modeling.Option, r Resource) bracket {
	b := bracket{math.Inf(-1), r.Amount, math.Inf(1)}
	for _, o := range options {
		if level := o.Config[r.Name].Float(); level <= b.at {
			b.below = max(b.below, level)
		} else {
			b.above = min(b.above, level)
		}
	}
	if math.IsInf(b.above, 1) {
		b.at = b.below
	}
	return b
}

func (b bracket) weight(level float64) float64 {
	switch {
	case math.IsInf(b.below, -1):
		return 0
	case level == b.at:
		return 1
	case level == b.below:
		return (b.above - b.at) / (b.above - b.below)
	case level == b.above:
		return (b.at - b.below) / (b.above - b.below)
	}
	return 0
}
