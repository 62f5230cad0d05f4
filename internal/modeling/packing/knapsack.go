package packing

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling"
)

const (
	// digits is the precision to which amounts are counted.
	digits = 12
	// rivals is how many better items are tried against an item to rule it out.
	rivals = 512
)

// usage is an amount of each resource. It is in whole units, so that ten tenths
// make one, and so that equal sums are equal keys.
type usage [MaxResources]int64

func (u usage) plus(v usage, times int) usage {
	for r := range u {
		u[r] += int64(times) * v[r]
	}
	return u
}

func (u *usage) within(limit *usage) bool {
	for r := range u {
		if u[r] > limit[r] {
			return false
		}
	}
	return true
}

// item is an option as the solvers see it.
type item struct {
	// option is an index into the tenant's Options.
	option int
	use    usage
	// score is weighted, and more of it is better.
	score float64
	// regret is how far the score, less the price of the resources, falls short of the kind's best.
	regret float64
}

// kind is tenants that are alike.
type kind struct {
	tenants []int
	// items are in order of score, the best first, and once they are priced, of regret.
	items []item
	// least is the smallest use of each resource by any item.
	least usage
}

// knapsack is a problem as a multiple-choice knapsack in several dimensions.
type knapsack struct {
	kinds []*kind
	// slots has an entry for each tenant, with those of a kind together.
	slots     []*kind
	resources int
	capacity  usage
	// bound is a score that no selection exceeds, and worst one that none falls under.
	bound, worst float64
	// prices are the score that a unit of each resource is worth.
	prices   []float64
	ceilings []ceiling
}

// selection is an item for each slot.
type selection []item

func (s selection) use() (sum usage) {
	for _, it := range s {
		sum = sum.plus(it.use, 1)
	}
	return sum
}

func (s selection) score() (sum float64) {
	for _, it := range s {
		sum += it.score
	}
	return sum
}

// better returns the selection of greater score. Either may be nil.
func better(a, b selection) selection {
	if a == nil || b != nil && b.score() > a.score() {
		return b
	}
	return a
}

func (k *knapsack) fits(u usage) bool { return u.within(&k.capacity) }

// CheckOptions takes the number of configurations that the tenants that differ have in all.
func CheckOptions(count int) error {
	if count > MaxOptions {
		return fmt.Errorf("the tenants that differ have %d configurations in all, above the limit of %d; narrow their spaces", count, MaxOptions)
	}
	return nil
}

func newKnapsack(p Problem) (*knapsack, error) {
	if err := validate(p); err != nil {
		return nil, err
	}
	k := &knapsack{resources: len(p.Capacity)}
	options := 0
	for i, t := range p.Tenants {
		at := slices.IndexFunc(k.kinds, func(other *kind) bool { return alike(t, p.Tenants[other.tenants[0]]) })
		if at < 0 {
			at, k.kinds, options = len(k.kinds), append(k.kinds, &kind{}), options+len(t.Options)
		}
		k.kinds[at].tenants = append(k.kinds[at].tenants, i)
	}
	if err := CheckOptions(options); err != nil {
		return nil, err
	}
	units, err := k.measure(p)
	if err != nil {
		return nil, err
	}
	for _, kind := range k.kinds {
		t := p.Tenants[kind.tenants[0]]
		if err := kind.stock(t, p, units); err != nil {
			return nil, fmt.Errorf("tenant %s: %w", t.Name, err)
		}
		for range kind.tenants {
			k.slots = append(k.slots, kind)
		}
	}
	return k, nil
}

func validate(p Problem) error {
	if len(p.Tenants) < 1 || len(p.Tenants) > MaxTenants {
		return fmt.Errorf("there are %d tenants; give from 1 to %d", len(p.Tenants), MaxTenants)
	}
	if len(p.Capacity) < 1 || len(p.Capacity) > MaxResources {
		return fmt.Errorf("the capacity has %d resources; give from 1 to %d", len(p.Capacity), MaxResources)
	}
	for _, r := range p.Capacity {
		if !(r.Amount > 0) {
			return fmt.Errorf("the capacity has %s=%v; give an amount above 0", r.Name, r.Amount)
		}
	}
	for _, t := range p.Tenants {
		switch {
		case len(t.Options) == 0:
			return fmt.Errorf("tenant %s has no configuration to choose from", t.Name)
		case !(t.Weight > 0):
			return fmt.Errorf("tenant %s has a weight of %v; give one above 0", t.Name, t.Weight)
		}
	}
	return nil
}

func alike(a, b Tenant) bool {
	sameFloor := a.Floor == b.Floor || a.Floor != nil && b.Floor != nil && *a.Floor == *b.Floor
	return &a.Options[0] == &b.Options[0] && len(a.Options) == len(b.Options) && a.Weight == b.Weight && sameFloor
}

// measure chooses each resource's unit, and sets the capacity in it.
func (k *knapsack) measure(p Problem) ([]float64, error) {
	units := make([]float64, len(p.Capacity))
	for r, resource := range p.Capacity {
		largest := 0.0
		for _, kind := range k.kinds {
			t := p.Tenants[kind.tenants[0]]
			for _, o := range t.Options {
				level, found := o.Config[resource.Name]
				switch {
				case !found:
					return nil, fmt.Errorf("tenant %s has no parameter %q, so its use of that is unknown; measure it with a limit, or leave that out of the capacity", t.Name, resource.Name)
				case level.Kind() == dataset.Categorical || level.Float() < 0:
					return nil, fmt.Errorf("%s=%s is not an amount that tenants can share; leave %[1]s out of the capacity", resource.Name, level)
				}
				largest = max(largest, level.Float())
			}
		}
		units[r] = math.Pow(10, math.Ceil(math.Log10(cmp.Or(largest, 1)))-digits)
		// Each tenant's amount may have been rounded up, as two thirds is.
		k.capacity[r] = int64(math.Round(min(resource.Amount, largest*float64(len(p.Tenants)))/units[r])) + int64(len(p.Tenants))
	}
	return units, nil
}

// stock makes items of the options that meet the floor, but for those that
// another matches with no more of any resource.
func (k *kind) stock(t Tenant, p Problem, units []float64) error {
	if t.Floor != nil {
		fit := slices.DeleteFunc(slices.Clone(t.Options), func(o modeling.Option) bool { return !o.Eligible() })
		if _, err := (modeling.ServiceLevel{Direction: p.Direction, Value: *t.Floor}).Meeting(fit); err != nil {
			return err
		}
	}
	var items []item
	for i, o := range t.Options {
		if !t.accepts(o, p.Direction) {
			continue
		}
		it := item{option: i, score: t.Weight * p.Direction.Score(o.Value)}
		// The solvers add and subtract many scores.
		if !(math.Abs(it.score) < 1e150) {
			return fmt.Errorf("its weighted value at %s is too large to add up; check its weight and its samples", o.Config)
		}
		for r, resource := range p.Capacity {
			it.use[r] = int64(math.Round(o.Config[resource.Name].Float() / units[r]))
		}
		items = append(items, it)
	}
	slices.SortFunc(items, func(a, b item) int {
		if order := cmp.Or(cmp.Compare(b.score, a.score), slices.Compare(a.use[:], b.use[:])); order != 0 {
			return order
		}
		return cmp.Compare(t.Options[a.option].Config.Key(), t.Options[b.option].Config.Key())
	})
	k.least = items[0].use
	for _, it := range items {
		if !dominated(&it, k.items[max(len(k.items)-rivals, 0):]) {
			k.items = append(k.items, it)
		}
		for r := range k.least {
			k.least[r] = min(k.least[r], it.use[r])
		}
	}
	return nil
}

func dominated(it *item, better []item) bool {
	for i := len(better) - 1; i >= 0; i-- {
		if better[i].use.within(&it.use) {
			return true
		}
	}
	return false
}

// reserve is the least that the slots from the given one on can use.
func (k *knapsack) reserve(slot int) (sum usage) {
	for _, kind := range k.slots[slot:] {
		sum = sum.plus(kind.least, 1)
	}
	return sum
}

// narrow drops the items that leave too little for the other tenants, and
// reports whether every kind has some left.
func (k *knapsack) narrow() bool {
	spare := k.capacity.plus(k.reserve(0), -1)
	for _, kind := range k.kinds {
		limit := spare.plus(kind.least, 1)
		if kind.items = slices.DeleteFunc(kind.items, func(it item) bool { return !it.use.within(&limit) }); len(kind.items) == 0 {
			return false
		}
	}
	return true
}

// options lists a selection by tenant. Of tenants that are alike, the first gets the most.
func (k *knapsack) options(s selection) []int {
	options := make([]int, len(s))
	s = slices.Clone(s)
	for _, kind := range k.kinds {
		own := s[:len(kind.tenants)]
		slices.SortStableFunc(own, func(a, b item) int { return cmp.Compare(b.score, a.score) })
		for i, tenant := range kind.tenants {
			options[tenant] = own[i].option
		}
		s = s[len(own):]
	}
	return options
}
