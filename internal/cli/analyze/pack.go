package analyze

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
)

func packCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pack --samples DATA [--legacy DATA]... --tenants N --capacity AMOUNTS",
		Short: "Divide a host's capacity among tenants",
		Long: `Give each tenant one configuration, so that together they fit the capacity
and have the greatest total throughput, or the least total latency. The answer
is exact where the space allows, and otherwise comes from annealing; it says
which. An equal division is shown beside it.

For tenants that differ, repeat --tenant in place of --tenants. Its keys are
name, samples, legacy, count, weight, require, at-least and at-most. A floor or a
condition is judged on the cautious end of the 90% interval.

DATA is a file or a stored dataset's name. A campaign brings its own legacy data
and model, and the tenants and capacity of its sampling.packing.

--verify needs campaigns. It exits with status 3 if no allocation held.`,
		Example: `  harnessctl pack --legacy old.csv --samples new.csv --tenants 4 --capacity cpu=100%,io=48,buffer_pool=1024
  harnessctl pack --capacity cpu=2,io=96,buffer_pool=2GiB \
    --tenant name=shop,samples=shop.csv,weight=2 --tenant name=blog,samples=blog.csv,count=3,at-least=100`,
		Args: cobra.NoArgs,
	}
	var req request
	var specs tenantSpecs
	cmd.Flags().StringVar(&req.target, "samples", "", "`DATA` measured on the target, with one tenant alone")
	cmd.Flags().StringVar(&req.list, "candidates", "", "a `FILE` of the configurations that a tenant may get (default: the whole space)")
	cmd.Flags().Var(&specs, "tenant", "one kind of tenant, as `KEY=VALUE,...`; repeat for each")
	host := addHostFlags(cmd)
	floors := addLevelFlags(cmd, "a floor: the least `VALUE` of the metric for each tenant", "a floor: the greatest `VALUE` of the metric for each tenant")
	required := addRequireFlag(cmd, "a `CONDITION` on any metric that each tenant must meet, such as 'latency_p95_ms<=50'; repeat for each")
	data := addDataFlags(cmd, daemon)
	data.addLegacy(cmd)
	models := addModelFlags(cmd, "a campaign's, or else auto", "linear for mapping, otherwise gp")
	verifying := addVerifyFlags(cmd, daemon, "run the tenants together, under the packing and under Equal, and pack again if it does not hold")
	format := output.Flag(cmd)
	cmd.MarkFlagsMutuallyExclusive("tenants", "tenant")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		floor, err := floors.one()
		if err != nil {
			return err
		}
		alike := len(specs) == 0
		if alike {
			specs = tenantSpecs{{count: 1, weight: 1}}
		}
		if err := specs.complete(req.target, data.legacyNames, floor, *required); err != nil {
			return err
		}
		d := decision{seeksTotal: true}
		var keys []string
		data.several = true
		options := 0
		for i, spec := range specs {
			if !slices.Contains(keys, spec.dataKey()) {
				data.legacyNames, req.target = spec.legacy, spec.samples
				req.admit = func(candidates int) error {
					options += candidates * specs.kindsOf(spec.dataKey())
					return packing.CheckOptions(options)
				}
				set, err := loadMeeting(cmd, data, models, req, spec.required)
				if err != nil {
					return err
				}
				for _, earlier := range d.sets {
					set.respell(earlier.params)
				}
				d.sets, keys = append(d.sets, set), append(keys, spec.dataKey())
			}
			own := slices.Index(keys, spec.dataKey())
			if alike {
				if specs[i].count, err = host.count(d.sets[own].recipe.Packing); err != nil {
					return err
				}
			}
			d.tenants = append(d.tenants, slices.Repeat([]decided{{own, spec.floor}}, specs[i].count)...)
		}
		if err := data.checkUsed(data.opened...); err != nil {
			return err
		}
		d.decide = func(sets []candidateSet) (packing.Packing, error) {
			var problem packing.Problem
			for _, spec := range specs {
				if err := spec.addTo(&problem, sets[slices.Index(keys, spec.dataKey())].options); err != nil {
					return packing.Packing{}, err
				}
			}
			return host.solve(cmd, sets, problem)
		}
		v, err := verifying.decide(cmd, d)
		if err != nil {
			return err
		}
		if v.measured == nil {
			d.warnOfWeakFloors(cmd, v.Packing)
		}
		return cmp.Or(writePacking(cmd, *format, d.sets, v), v.failure)
	}
	return cmd
}

func (d decision) warnOfWeakFloors(cmd *cobra.Command, packed packing.Packing) {
	for at, set := range d.sets {
		var floored []modeling.Option
		for i, tenant := range d.tenants {
			if tenant.set == at && (tenant.floor != nil || len(set.required) > 0) {
				floored = append(floored, packed.Shares[i].Option)
			}
		}
		set.warnOfWeakPromises(cmd, floored)
	}
}
