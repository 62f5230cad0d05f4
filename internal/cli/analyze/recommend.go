package analyze

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/recommend"
	"harness/internal/modeling/verify"
)

// defaultTop is how many configurations are recommended.
const defaultTop = 5

func recommendCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recommend --samples DATA [--legacy DATA]... --require CONDITION...",
		Short: "List the cheapest configurations that meet a service level",
		Long: `List the cheapest configurations whose whole 90% interval meets every
condition. --at-least and --at-most are conditions on the dataset's own metric.
Each row needs less of some resource than every row above it. With the arrival
rate among the parameters, a row has the highest rate that its configuration
holds, and a dearer row is listed if it holds more.

Without --prices, a configuration's cost is its mean share of each resource's
highest level.

DATA is a file or a stored dataset's name. A campaign brings its own legacy data
and model.`,
		Example: `  harnessctl recommend --legacy old.csv --samples new.csv --at-least 500
  harnessctl recommend --samples new-host --require 'tpmC>=2000' --require 'latency_p95_ms<=50'
  harnessctl recommend --samples new-host --metric latency_p95_ms --at-most 20 --prices cpu=30,io=0.1,buffer_pool=4/GiB`,
		Args: cobra.NoArgs,
	}
	var req request
	cmd.Flags().StringVar(&req.target, "samples", "", "`DATA` measured on the target")
	cmd.Flags().StringVar(&req.list, "candidates", "", "a `FILE` of the configurations to choose from (default: the whole space)")
	top := cmd.Flags().Int("top", defaultTop, "list up to `N` configurations")
	levels := addLevelFlags(cmd, "the least `VALUE` of the metric that will do", "the greatest `VALUE` of the metric that will do")
	required := addRequireFlag(cmd, "a `CONDITION` on any metric, such as 'latency_p95_ms<=50'; repeat for each")
	priced := addPriceFlag(cmd)
	data := addDataFlags(cmd, daemon)
	data.addLegacy(cmd)
	models := addModelFlags(cmd, "a campaign's, or else auto", "linear for mapping, otherwise gp")
	verifying := addVerifyFlags(cmd, daemon, "measure the first row, and choose again if it does not hold")
	format := output.Flag(cmd)
	_ = cmd.MarkFlagRequired("samples") // The flag exists.
	cmd.MarkFlagsOneRequired("require", "at-least", "at-most")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		level, err := levels.one()
		if err != nil {
			return err
		}
		if *top < 1 {
			return fmt.Errorf("--top is %d; give 1 or more", *top)
		}
		if level == nil && data.all.metric == "" {
			data.all.metric = (*required)[0].Metric
		}
		set, err := loadMeeting(cmd, data, models, req, *required)
		if err != nil {
			return err
		}
		d := decision{tenants: []decided{{floor: level}}}
		if level == nil {
			// Any value will do, and the better one breaks a tie.
			direction := cmp.Or(set.direction, (*required)[0].Direction)
			level = &modeling.ServiceLevel{Direction: direction, Value: direction.Score(math.Inf(-1))}
		} else if named := set.direction; named != "" && named != level.Direction {
			output.Warn(cmd, fmt.Sprintf("%q sounds like a metric to %s, and the service level is %s; check that --at-least and --at-most are not swapped", set.metric, named.Verb(), level))
		}
		prices, err := priced.withLoad(cmd, set)
		if err != nil {
			return err
		}
		// answers has the rows of each attempt.
		var answers [][]recommend.Choice
		d.sets, d.decide = []candidateSet{set}, func(sets []candidateSet) (packing.Packing, error) {
			choices, err := recommend.Cheapest(sets[0].options, *level, prices, *top)
			if err != nil {
				return packing.Packing{}, err
			}
			answers = append(answers, choices)
			first := packing.Share{Tenant: "1", Weight: 1, Option: choices[0].Option}
			return packing.Packing{Allocation: packing.Allocation{Shares: []packing.Share{first}}, Direction: level.Direction}, nil
		}
		v, err := verifying.decide(cmd, d)
		if err != nil {
			return err
		}
		choices := answers[max(v.number, 1)-1]
		var unmeasured []modeling.Option
		for _, choice := range choices[min(len(v.all), 1):] {
			unmeasured = append(unmeasured, choice.Option)
		}
		set.warnOfWeakPromises(cmd, unmeasured)
		output.Warn(cmd, set.atTheEdge(choices[0].Config, prices)...)
		if v.measured != nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "the first row was measured, in attempt %d of %d; its runs are in %s\n", v.number, len(v.all), v.campaign)
		}
		return cmp.Or(writeChoices(cmd.OutOrStdout(), *format, set, choices, v.measured), v.failure)
	}
	return cmd
}

// atTheEdge warns when the cheapest choice shows where the space ends, and not what the workload needs.
func (set candidateSet) atTheEdge(cheapest dataset.Config, prices recommend.Prices) []string {
	var smallest, limits []string
	priced := 0
	for _, p := range set.space() {
		if len(p.Levels) < 2 || !slices.ContainsFunc(prices, func(price recommend.Price) bool { return price.Name == p.Name && price.PerUnit > 0 }) {
			continue
		}
		priced++
		if cheapest[p.Name] != p.Levels[0] {
			continue
		}
		smallest = append(smallest, p.Name)
		if dataset.RoleOf(p.Name).Limits() {
			limits = append(limits, p.Name)
		}
	}
	switch {
	case set.stored.NoLimitReached && len(limits) > 0:
		return []string{fmt.Sprintf("no run ever reached a limit, so the first row only has the smallest level of %s on offer, and less may do; measure lower levels", dataset.List(limits))}
	case priced > 0 && len(smallest) == priced:
		return []string{fmt.Sprintf("the first row has the smallest level of %s on offer, so less may do; measure lower levels", dataset.List(smallest))}
	}
	return nil
}

// priceFlag is --prices.
type priceFlag struct{ given pairs }

func addPriceFlag(cmd *cobra.Command) *priceFlag {
	f := &priceFlag{}
	cmd.Flags().Var(f.given.listFlag(), "prices", "`PRICES` of a unit of each resource, such as cpu=30,io=0.1,buffer_pool=4/GiB (default: all count alike)")
	return f
}

// withLoad sets an arrival rate apart from what has a price.
func (f *priceFlag) withLoad(cmd *cobra.Command, set candidateSet) (recommend.Prices, error) {
	space := slices.DeleteFunc(set.space(), func(p dataset.Parameter) bool { return set.openLoop && p.Name == dataset.ArrivalRate })
	load := recommend.Price{Name: dataset.ArrivalRate, IsLoad: true}
	switch {
	case len(space) == len(set.params):
		return f.prices(cmd, space)
	case len(f.given) == 0 && len(space.Resources()) == 0:
		return recommend.Prices{load}, nil
	}
	prices, err := f.prices(cmd, space)
	return append(prices, load), err
}

func (f *priceFlag) prices(cmd *cobra.Command, space dataset.Space) (recommend.Prices, error) {
	if len(f.given) == 0 {
		resources := space.Resources()
		if len(resources) == 0 {
			return nil, errors.New("no amount varies between the configurations, so none is cheaper than another; compare them with predict, or give --prices")
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "cost: the mean share of the highest %s; give --prices for your own\n", strings.Join(resources.Names(), ", "))
		return recommend.Even(resources), nil
	}
	named, err := f.given.ofParams("--prices", space.Names())
	if err != nil {
		return nil, err
	}
	var prices recommend.Prices
	for _, setting := range named {
		perUnit, err := parsePrice(space, setting.name, setting.value)
		if err != nil {
			return nil, fmt.Errorf("--prices has %s=%s, %w", setting.name, setting.value, err)
		}
		prices = append(prices, recommend.Price{Name: setting.name, PerUnit: perUnit})
	}
	if free := slices.DeleteFunc(space.Resources().Names(), named.has); len(free) > 0 {
		output.Warn(cmd, fmt.Sprintf("taking %s to be free; give each a price, or 0 to confirm", dataset.List(free)))
	}
	return prices, nil
}

// parsePrice reads the price of one unit from 30, 4/GiB or 5/100MiB/s.
func parsePrice(space dataset.Space, param, text string) (float64, error) {
	number, per, hasAmount := strings.Cut(text, "/")
	price, priceErr := parsePlainNumber(number)
	if !hasAmount {
		per = "1"
	}
	amount, err := parseAmount(space, param, per)
	if errors.Is(err, errNoAmount) {
		amount, err = parseAmount(space, param, "1"+strings.TrimSpace(per))
	}
	if priceErr != nil || errors.Is(err, errNoAmount) || err == nil && amount <= 0 {
		return 0, errors.New("which is not a price; write it like 30 or 4/GiB, with no currency")
	}
	return price / amount, err
}

func writeChoices(w io.Writer, format output.Format, set candidateSet, choices []recommend.Choice, first *verify.Allocation) error {
	measured := measuredColumns(first)
	marks := marking{unsteady: slices.ContainsFunc(choices, func(c recommend.Choice) bool { return c.Unsteady > 0 })}
	rows := output.NewRows(w, format, marks.header(slices.Concat(set.params, optionColumns(), []string{"cost"}, set.otherColumns(), measuredNames(measured)))...)
	for i, c := range choices {
		var share verify.Share
		if first != nil && i == 0 {
			share = first.Shares[0]
		}
		cells := slices.Concat(output.Levels(set.params, c.Config, set.spellings), optionCells(c.Option), []output.Cell{output.Measured(c.Cost)}, set.otherCells(c.Config), measuredCells(measured, share))
		rows.Add(marks.row(cells, c.Unsteady, nil)...)
	}
	return rows.Close()
}
