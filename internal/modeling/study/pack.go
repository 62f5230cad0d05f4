package study

import (
	"context"
	"math"
	"slices"

	"harness/internal/cause"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
)

// doubtfulWidth is the width of a total's interval, as a share of it, that earns a warning.
const doubtfulWidth = 0.5

// Pack divides a host among tenants whose options come from the given spaces, and adds its doubts to the packing's warnings.
func Pack(ctx context.Context, p packing.Problem, spaces ...dataset.Space) (packing.Packing, error) {
	packed, err := packing.Solve(ctx, p)
	if err != nil {
		return packing.Packing{}, err
	}
	var free []string
	for _, space := range spaces {
		for _, name := range space.Resources().Names() {
			if !slices.ContainsFunc(p.Capacity, func(r packing.Resource) bool { return r.Name == name }) {
				free = append(free, name)
			}
		}
	}
	slices.Sort(free)
	if len(free) > 0 {
		packed.Warnings = append(packed.Warnings, cause.New(cause.UnsharedResource, "each tenant may take any level of %s", dataset.List(slices.Compact(free))))
	}
	predicted := slices.ContainsFunc(packed.Shares, func(s packing.Share) bool { return s.Basis == modeling.Predicted })
	if predicted && packed.High-packed.Low > doubtfulWidth*math.Abs(packed.Total) {
		packed.Warnings = append(packed.Warnings, cause.New(cause.UncertainPacking, "the total is so uncertain that another allocation may be much better"))
	}
	return packed, nil
}
