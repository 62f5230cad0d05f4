// Package packing divides a host's capacity among tenants (Iorio's thesis,
// section 4.8, and the Ensemble paper, section 4.4). It takes tenants to be
// isolated by their limits. Of the project it imports dataset and modeling.
package packing

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"harness/internal/dataset"
	"harness/internal/modeling"
)

// The limits of a problem. Tenants that are alike count their options once.
const (
	MaxTenants   = 256
	MaxResources = 6
	MaxOptions   = 1_000_000
)

// Resource is a parameter that tenants share, and the host's amount of it in
// that parameter's units.
type Resource struct {
	Name   string  `json:"name"`
	Amount float64 `json:"amount"`
}

// Tenant is a workload that gets one of its options. Tenants that have the same
// slice of options, weight and floor are alike, which makes the search faster.
type Tenant struct {
	Name    string
	Options []modeling.Option
	// Weight multiplies the tenant's value in the total that is optimized.
	Weight float64
	// Floor is a service level that the tenant's whole interval must meet, or nil.
	Floor *float64
}

func (t Tenant) accepts(o modeling.Option, d dataset.Direction) bool {
	return o.Eligible() && (t.Floor == nil || modeling.ServiceLevel{Direction: d, Value: *t.Floor}.MetBy(o.Cautious(d)))
}

// floored says that the tenant has a floor, or has unfit options.
func (t Tenant) floored() bool {
	return t.Floor != nil || slices.ContainsFunc(t.Options, func(o modeling.Option) bool { return !o.Eligible() })
}

// Alike returns tenants that are named by number and count equally.
func Alike(count int, options []modeling.Option) []Tenant {
	tenants := make([]Tenant, count)
	for i := range tenants {
		tenants[i] = Tenant{Name: strconv.Itoa(i + 1), Options: options, Weight: 1}
	}
	return tenants
}

// Problem is a host and its tenants. A parameter that is not in Capacity is free.
type Problem struct {
	Tenants   []Tenant
	Capacity  []Resource
	Direction dataset.Direction
	Seed      uint64
}

// Share is what one tenant gets.
type Share struct {
	Tenant string
	Weight float64
	modeling.Option
}

// Allocation gives every tenant a share, in the order of the problem's Tenants.
type Allocation struct {
	// Low and High sum the ends of the shares' intervals, as one model's errors go together.
	Total, Low, High float64
	WeightedTotal    float64
	Shares           []Share
}

func newAllocation(tenants []Tenant, options []modeling.Option) Allocation {
	var a Allocation
	for i, o := range options {
		a.Shares = append(a.Shares, Share{tenants[i].Name, tenants[i].Weight, o})
		a.Total, a.Low, a.High = a.Total+o.Value, a.Low+o.Low, a.High+o.High
		a.WeightedTotal += tenants[i].Weight * o.Value
	}
	return a
}

// Used is how much of a resource the shares take.
func (a Allocation) Used(resource string) float64 {
	sum := 0.0
	for _, share := range a.Shares {
		sum += share.Config[resource].Float()
	}
	return modeling.Significant(sum, digits)
}

// Solver says how an allocation was found.
type Solver string

const (
	// Exact means that no allocation of the options is better.
	Exact Solver = "exact"
	// Annealing means that there were too many to rule out.
	Annealing Solver = "annealing"
)

// Packing is the best allocation found.
type Packing struct {
	Allocation
	Solver Solver
	// Bound is a WeightedTotal that no allocation of the options betters.
	Bound float64
	// Equal splits each resource evenly. It is nil where a tenant has no option that small.
	Equal     *Allocation
	Capacity  []Resource
	Direction dataset.Direction
	// Floored says that some tenant has a floor, which Solver and Bound take as given.
	Floored  bool
	Warnings []error
}

// Solve returns the same packing for the same problem on a busy machine as on
// an idle one, as its effort is limited by counting steps.
func Solve(ctx context.Context, p Problem) (Packing, error) {
	return solve(ctx, p, effort{restarts, exactSteps})
}

func solve(ctx context.Context, p Problem, e effort) (Packing, error) {
	k, err := newKnapsack(p)
	if err != nil {
		return Packing{}, err
	}
	best, proven, err := k.optimize(ctx, p, e)
	if err != nil {
		return Packing{}, err
	}
	packed := Packing{Allocation: k.allocate(p, best), Solver: Exact, Capacity: p.Capacity, Direction: p.Direction}
	packed.Floored = slices.ContainsFunc(p.Tenants, Tenant.floored)
	packed.Bound = packed.WeightedTotal
	if !proven {
		packed.Solver, packed.Bound = Annealing, p.Direction.Score(max(k.headroom(0, &k.capacity), best.score()))
	}
	packed.Equal, packed.Warnings = equal(p, k.kinds, packed.Allocation)
	return packed, nil
}

// Sketch is for packing many surfaces: it makes only the first, quick try of
// Solve. It returns each tenant's index into its options.
func Sketch(p Problem) ([]int, error) {
	k, err := newKnapsack(p)
	if err != nil {
		return nil, err
	}
	best, _, err := k.optimize(context.Background(), p, effort{steps: exactSteps})
	if err != nil {
		return nil, err
	}
	return k.options(best), nil
}

// effort is the runs of annealing and the steps of exact search that a problem may take.
type effort struct{ restarts, steps int }

// optimize also reports whether no selection is better.
func (k *knapsack) optimize(ctx context.Context, p Problem, e effort) (best selection, proven bool, err error) {
	random := rand.New(rand.NewPCG(p.Seed, 0))
	nearest := k.leastOverflow(random)
	if !k.narrow() {
		return nil, true, misfit(p, k.allocate(p, nearest), true)
	}
	k.price()
	if k.fits(nearest.use()) {
		best = nearest
	}
	best = better(best, k.anneal(ctx, nearest, quickMoves, random))
	best, proven = k.search(ctx, best, e.steps/quickShare)
	if !proven && e.restarts > 0 {
		for range e.restarts {
			best = better(best, k.anneal(ctx, nearest, thoroughMoves, random))
		}
		best, proven = k.search(ctx, best, e.steps)
	}
	if ctx.Err() == nil && best == nil {
		return nil, proven, misfit(p, k.allocate(p, nearest), proven)
	}
	return best, proven, ctx.Err()
}

func (k *knapsack) allocate(p Problem, s selection) Allocation {
	options := make([]modeling.Option, len(s))
	for tenant, option := range k.options(s) {
		options[tenant] = p.Tenants[tenant].Options[option]
	}
	return newAllocation(p.Tenants, options)
}

// misfit says how much more the nearest allocation needs.
func misfit(p Problem, nearest Allocation, proven bool) error {
	var needs []string
	for _, r := range p.Capacity {
		if used := nearest.Used(r.Name); used > r.Amount {
			needs = append(needs, fmt.Sprintf("%s=%s where there is %s", r.Name, dataset.FormatNumber(used), dataset.FormatNumber(r.Amount)))
		}
	}
	verdict, remedy := "no allocation fits the capacity", "raise the capacity, or pack fewer tenants"
	if !proven {
		verdict = "no allocation that fits the capacity was found, though there were too many to try them all"
	}
	for _, t := range p.Tenants {
		if t.floored() {
			remedy = "raise the capacity, ease the floors, or pack fewer tenants"
		}
	}
	return fmt.Errorf("%s: the nearest needs %s; %s", verdict, strings.Join(needs, ", and "), remedy)
}
