package analyze

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/sampling"
	"harness/internal/modeling/study"
	"harness/internal/remedy"
)

// hostFlags describe a host to pack.
type hostFlags struct {
	cmd      *cobra.Command
	tenants  int
	capacity pairs
	*directionFlags
}

func addHostFlags(cmd *cobra.Command) *hostFlags {
	f := &hostFlags{cmd: cmd}
	flags := cmd.Flags()
	flags.IntVar(&f.tenants, "tenants", 0, "the number `N` of tenants to pack into the host")
	flags.Var(f.capacity.listFlag(), "capacity", "the host's `AMOUNTS`, such as cpu=100%,io=48,buffer_pool=1GiB")
	f.directionFlags = addDirectionFlags(cmd, "pack for the least total, as of a latency (default: by the metric's name)", "pack for the greatest total, as of a throughput")
	return f
}

// given reports whether any of the flags asks for a packing.
func (f *hostFlags) given() bool {
	return slices.ContainsFunc([]string{"tenants", "capacity", "minimize", "maximize"}, f.cmd.Flags().Changed)
}

// count is --tenants, or else that of the campaign's packing, which may be nil.
func (f *hostFlags) count(stored *sampling.PackingGoal) (int, error) {
	switch {
	case stored != nil && !f.cmd.Flags().Changed("tenants"):
		return stored.Tenants, nil
	case f.tenants < 1 || f.tenants > packing.MaxTenants:
		return 0, fmt.Errorf("give --tenants a number from 1 to %d", packing.MaxTenants)
	}
	return f.tenants, nil
}

// of is the host that the flags describe, with what they leave out taken from the campaign's packing.
func (f *hostFlags) of(in inputs) (_ *sampling.PackingGoal, warnings []string, err error) {
	var host sampling.PackingGoal
	if host.Tenants, err = f.count(in.recipe.Packing); err != nil {
		return nil, nil, err
	}
	space := dataset.SpaceOf(in.params, slices.Concat(in.knownSpace(), in.list, in.target.Configs()))
	if host.Capacity, err = f.resources(space, in.recipe.Packing); err != nil {
		return nil, nil, err
	}
	host.Direction, warnings, err = f.direction([]candidateSet{{goal: in.goal()}}, "")
	return &host, warnings, err
}

// resources is --capacity, or else that of the campaign's packing, which may be nil.
func (f *hostFlags) resources(space dataset.Space, stored *sampling.PackingGoal) ([]packing.Resource, error) {
	switch {
	case len(f.capacity) > 0:
	case stored != nil:
		return stored.Capacity, nil
	default:
		return nil, errors.New("the host's size is missing; give --capacity, such as cpu=100%,io=48,buffer_pool=1024")
	}
	capacity, err := f.capacity.ofParams("--capacity", space.Names())
	if err != nil {
		return nil, err
	}
	var resources []packing.Resource
	for _, setting := range capacity {
		amount, err := parseAmount(space, setting.name, setting.value)
		if err != nil {
			return nil, fmt.Errorf("--capacity has %s=%s, %w", setting.name, setting.value, err)
		}
		resources = append(resources, packing.Resource{Name: setting.name, Amount: amount})
	}
	return resources, nil
}

// solve gives a problem its capacity, its seed and, unless floors imply one, its direction.
func (f *hostFlags) solve(cmd *cobra.Command, sets []candidateSet, p packing.Problem) (_ packing.Packing, err error) {
	if p.Capacity, err = f.resources(sets[0].space(), sets[0].recipe.Packing); err != nil {
		return packing.Packing{}, err
	}
	var warnings []string
	if p.Direction, warnings, err = f.direction(sets, p.Direction); err != nil {
		return packing.Packing{}, err
	}
	output.Warn(cmd, warnings...)
	var spaces []dataset.Space
	for _, set := range sets {
		spaces = append(spaces, set.space())
	}
	p.Seed = sets[0].recipe.Seed
	packed, err := study.Pack(cmd.Context(), p, spaces...)
	output.Warn(cmd, remedy.Texts(packed.Warnings)...)
	return packed, err
}

// direction goes by the flags, then by the floors, and then by the goal.
func (f *hostFlags) direction(sets []candidateSet, ofFloors dataset.Direction) (_ dataset.Direction, warnings []string, _ error) {
	metric := sets[0].metric
	for _, set := range sets[1:] {
		if !sameMetric(metric, set.metric) {
			return "", nil, fmt.Errorf("the tenants' metrics %q and %q cannot be added up; choose one with --metric, or if they are the same, --rename one", metric, set.metric)
		}
	}
	named, flagged := sets[0].direction, f.flagged()
	switch {
	case flagged != "" && cmp.Or(ofFloors, flagged) != flagged:
		return "", nil, errors.New("the floors and the total pull opposite ways; use at-least with --maximize, or at-most with --minimize")
	case flagged != "":
		return flagged, nil, nil
	case ofFloors != "" && named != "" && ofFloors != named:
		return "", nil, fmt.Errorf("%q sounds like a metric to %s, and the floors say otherwise; swap at-least and at-most, or confirm with --%s", metric, named.Verb(), ofFloors.Verb())
	case ofFloors != "":
		return ofFloors, nil, nil
	case named != "":
		return named, nil, nil
	}
	return dataset.Higher, []string{fmt.Sprintf("taking more of %q to be better; give --minimize if less is, or --maximize to confirm", metric)}, nil
}
