package analyze

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/sampling"
)

// doubtfulWidth is the width of a total's interval, as a share of it, that earns a warning.
const doubtfulWidth = 0.5

// hostFlags describe a host to pack.
type hostFlags struct {
	cmd                *cobra.Command
	tenants            int
	capacity           settings
	minimize, maximize bool
}

func addHostFlags(cmd *cobra.Command) *hostFlags {
	f := &hostFlags{cmd: cmd}
	flags := cmd.Flags()
	flags.IntVar(&f.tenants, "tenants", 0, "the number `N` of tenants to pack into the host")
	flags.Var(&f.capacity, "capacity", "the host's `AMOUNTS`, such as cpu=100%,io=48,buffer_pool=1GiB")
	flags.BoolVar(&f.minimize, "minimize", false, "pack for the least total, as of a latency (default: by the metric's name)")
	flags.BoolVar(&f.maximize, "maximize", false, "pack for the greatest total, as of a throughput")
	cmd.MarkFlagsMutuallyExclusive("minimize", "maximize")
	return f
}

// given reports whether any of the flags asks for a packing.
func (f *hostFlags) given() bool {
	return slices.ContainsFunc([]string{"tenants", "capacity", "minimize", "maximize"}, f.cmd.Flags().Changed)
}

// flagged is the direction that the flags give, if any.
func (f *hostFlags) flagged() modeling.Direction {
	switch {
	case f.minimize:
		return modeling.Minimize
	case f.maximize:
		return modeling.Maximize
	}
	return ""
}

// pack divides the host among --tenants that all have one surface. A service level's direction may be empty.
func (f *hostFlags) pack(cmd *cobra.Command, g goal, ofLevels modeling.Direction, problem modeling.Problem, surface modeling.Surface) (packing.Packing, error) {
	if err := f.checkTenants(); err != nil {
		return packing.Packing{}, err
	}
	m := menu{goal: g, params: problem.Params, options: modeling.Options(problem, surface)}
	return f.solve(cmd, []menu{m}, packing.Problem{Tenants: packing.Alike(f.tenants, m.options), Direction: ofLevels, Seed: problem.Seed})
}

func (f *hostFlags) checkTenants() error {
	if f.tenants < 1 || f.tenants > packing.MaxTenants {
		return fmt.Errorf("give --tenants a number from 1 to %d", packing.MaxTenants)
	}
	return nil
}

// sampleFor is the packing that samples are to serve, or nil if the flags give none.
func (f *hostFlags) sampleFor(cmd *cobra.Command, in inputs) (*sampling.Host, error) {
	if !f.given() {
		return nil, nil
	}
	if err := f.checkTenants(); err != nil {
		return nil, err
	}
	capacity, err := f.resources(dataset.SpaceOf(in.params, slices.Concat(in.knownSpace(), in.list, in.target.Configs())))
	if err != nil {
		return nil, err
	}
	direction, err := f.direction(cmd, []menu{{goal: in.goal()}}, "")
	return &sampling.Host{Tenants: f.tenants, Capacity: capacity, Direction: direction}, err
}

func (f *hostFlags) resources(space dataset.Space) ([]packing.Resource, error) {
	if len(f.capacity) == 0 {
		return nil, errors.New("the host's size is missing; give --capacity, such as cpu=100%,io=48,buffer_pool=1024")
	}
	capacity, err := f.capacity.ofParams("--capacity", space.Names())
	if err != nil {
		return nil, err
	}
	var resources []packing.Resource
	for _, setting := range capacity {
		amount, err := parseAmount(space, setting.column, setting.value)
		if err != nil {
			return nil, fmt.Errorf("--capacity has %s=%s, %w", setting.column, setting.value, err)
		}
		resources = append(resources, packing.Resource{Name: setting.column, Amount: amount})
	}
	return resources, nil
}

// solve gives a problem its capacity and, unless floors imply one, its direction.
func (f *hostFlags) solve(cmd *cobra.Command, menus []menu, p packing.Problem) (_ packing.Packing, err error) {
	if p.Capacity, err = f.resources(menus[0].space()); err != nil {
		return packing.Packing{}, err
	}
	if p.Direction, err = f.direction(cmd, menus, p.Direction); err != nil {
		return packing.Packing{}, err
	}
	packed, err := packing.Solve(cmd.Context(), p)
	if err != nil {
		return packing.Packing{}, err
	}
	var free []string
	for _, m := range menus {
		free = append(free, f.capacity.leftOut(m.space())...)
	}
	if slices.Sort(free); len(free) > 0 {
		packed.Warnings = append(packed.Warnings, fmt.Sprintf("each tenant may take any level of %s; if they share that, add it to --capacity", dataset.List(slices.Compact(free))))
	}
	predicted := slices.ContainsFunc(packed.Shares, func(s packing.Share) bool { return s.Basis == modeling.Predicted })
	if predicted && packed.High-packed.Low > doubtfulWidth*math.Abs(packed.Total) {
		packed.Warnings = append(packed.Warnings, "the total is so uncertain that another allocation may be much better; measure what next chooses with the same --tenants and --capacity")
	}
	output.Warn(cmd, packed.Warnings...)
	return packed, nil
}

// direction goes by the flags, then by the floors, and then by the goal.
func (f *hostFlags) direction(cmd *cobra.Command, menus []menu, ofFloors modeling.Direction) (modeling.Direction, error) {
	metric := menus[0].metric
	for _, m := range menus[1:] {
		if !sameMetric(metric, m.metric) {
			return "", fmt.Errorf("the tenants' metrics %q and %q cannot be added up; choose one with --metric, or if they are the same, --rename one", metric, m.metric)
		}
	}
	named, flagged := menus[0].direction, f.flagged()
	switch {
	case flagged != "" && cmp.Or(ofFloors, flagged) != flagged:
		return "", errors.New("the floors and the total pull opposite ways; use at-least with --maximize, or at-most with --minimize")
	case flagged != "":
		return flagged, nil
	case ofFloors != "" && named != "" && ofFloors != named:
		return "", fmt.Errorf("%q sounds like a metric to %s, and the floors say otherwise; swap at-least and at-most, or confirm with --%s", metric, named, ofFloors)
	case ofFloors != "":
		return ofFloors, nil
	case named != "":
		return named, nil
	}
	output.Warn(cmd, fmt.Sprintf("taking more of %q to be better; give --minimize if less is, or --maximize to confirm", metric))
	return modeling.Maximize, nil
}
