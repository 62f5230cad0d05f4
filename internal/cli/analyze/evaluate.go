package analyze

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/flagset"
	"harness/internal/modeling"
	"harness/internal/modeling/evaluate"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/sampling"
	"harness/internal/modeling/study"
)

// The samplers that evaluate has beside those of next. The second is next with --tenants and --capacity.
const (
	randomSampler  sampling.Sampler = "random"
	packingSampler sampling.Sampler = "packing"
)

func evaluateCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "evaluate [--legacy DATA]... --target DATA [--budgets 5,10] [--runs 30]",
		Short: "Compare models on a target that is already measured",
		Long: `Give each model a few samples of the target, and score it on the rest. The
table has the mean and standard error, over the runs, of the root mean square
error and the mean absolute percentage error, and the share of true values
inside the 90% intervals. A model that estimates its own error is also asked,
after every sample, whether it meets --target-error. The table counts the runs
that claimed so within the budget, and the share of those claims that were true.

With --tenants and --capacity, each model also packs that host, and is scored by
the true total's loss against Ideal, the packing made on the whole target. With
--at-least or --at-most, its recommendations are checked against the true values.

DATA is a file or a stored dataset's name. --technique and --method take lists.`,
		Example: `  harnessctl evaluate --legacy old.csv --target new.csv
  harnessctl evaluate --legacy old.csv --target new.csv --technique auto --sampler variance
  harnessctl evaluate --legacy old.csv --target new.csv --tenants 4 --capacity cpu=100%,io=48,buffer_pool=1024`,
		Args: cobra.NoArgs,
	}
	var req request
	comparison := evaluate.Study{TargetError: 0.1}
	sampler := randomSampler
	cmd.Flags().StringVar(&req.target, "target", "", "`DATA` that holds the true values")
	cmd.Flags().IntSliceVar(&comparison.Budgets, "budgets", []int{5, 10}, "the numbers `N,M` of samples to try")
	cmd.Flags().IntVar(&comparison.Runs, "runs", 30, "the number `N` of draws for each budget")
	cmd.Flags().Var(flagset.OneOf(&sampler, randomSampler, sampling.Variance, sampling.Bins, packingSampler), "sampler",
		"`NAME`: random; variance or bins, to choose samples as next does; or packing, as next does with --tenants and --capacity")
	cmd.Flags().IntVar(&comparison.Batch, "batch", 1, "have the sampler choose `N` at a time before it sees their values, as for N workers")
	cmd.Flags().Var((*targetError)(&comparison.TargetError), "target-error", "the error that a model may claim to have met")
	host := addHostFlags(cmd)
	levels := addLevelFlags(cmd, "score recommendations for at least this `VALUE`; repeat for more", "score recommendations for at most this `VALUE`; repeat for more")
	priced := addPriceFlag(cmd)
	data := addDataFlags(cmd, daemon)
	data.addLegacy(cmd)
	flags := addModelFlags(cmd, "all", "all")
	format := output.Flag(cmd)
	_ = cmd.MarkFlagRequired("target") // The flag exists.
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case comparison.Batch < 1:
			return fmt.Errorf("--batch is %d; give 1 or more", comparison.Batch)
		case comparison.Batch > 1 && sampler == randomSampler:
			return errors.New("--batch changes nothing for random samples; add --sampler variance or bins")
		case sampler == packingSampler && !host.given():
			return errors.New("--sampler packing needs a host to pack; add --tenants and --capacity")
		case len(priced.given) > 0 && len(levels.all()) == 0:
			return errors.New("--prices applies only to recommendations; add --at-least or --at-most")
		}
		in, err := data.load(cmd, req)
		if err != nil {
			return err
		}
		recipes, err := flags.all(in)
		if err != nil {
			return err
		}
		comparison.Legacy, comparison.Target, comparison.Seed = in.legacy, in.target, flags.seed.or(in.recipe.Seed)
		for _, recipe := range recipes {
			s, err := study.New(in.data(), recipe)
			if err != nil {
				return err
			}
			comparison.Models = append(comparison.Models, s.Entrant())
		}
		if slices.ContainsFunc(in.target.Samples, func(s dataset.Sample) bool { return s.Mean == 0 }) {
			output.Warn(cmd, fmt.Sprintf("%s has values of 0, which MAPE leaves out; go by RMSE for them", in.target.Name))
		}
		if host.given() {
			if comparison.Ideal, err = idealPacking(cmd, host, in, levels.all(), comparison.Seed); err != nil {
				return err
			}
		}
		comparison.Choose = chooser(sampler, comparison.Ideal)
		if len(levels.all()) > 0 {
			comparison.Service = &evaluate.Service{Levels: levels.all(), Count: defaultTop}
			if comparison.Service.Prices, err = priced.prices(cmd, dataset.SpaceOf(in.params, in.target.Configs())); err != nil {
				return err
			}
		}
		scores, err := comparison.Run(cmd.Context())
		if err != nil {
			return err
		}
		return writeScores(cmd.OutOrStdout(), *format, comparison, recipes, scores)
	}
	return cmd
}

// idealPacking packs the host knowing the whole target.
func idealPacking(cmd *cobra.Command, host *hostFlags, in inputs, levels []modeling.ServiceLevel, seed uint64) (*packing.Packing, error) {
	target := in.target
	var ofLevels dataset.Direction
	if len(levels) > 0 {
		ofLevels = levels[0].Direction
	}
	tenants, err := host.count(in.recipe.Packing)
	if err != nil {
		return nil, err
	}
	whole, err := study.New(study.Data{Target: target}, study.Recipe{Seed: seed, Packing: in.recipe.Packing})
	if err != nil {
		return nil, err
	}
	truth, err := whole.Values()
	if err != nil {
		return nil, err
	}
	set := candidateSet{goal: in.goal(), params: target.Params, options: truth.Options, recipe: whole.Recipe()}
	ideal, err := host.solve(cmd, []candidateSet{set}, packing.Problem{Tenants: packing.Alike(tenants, set.options), Direction: ofLevels})
	if err != nil {
		return nil, err
	}
	if ideal.Total == 0 {
		return nil, errors.New("the best packing's total is 0, so a loss against it has no size; give a larger --capacity")
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "Ideal:", packingHeadline(target.Metric, ideal))
	if ideal.Equal != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), equalHeadline(ideal))
	}
	return &ideal, nil
}

func chooser(sampler sampling.Sampler, ideal *packing.Packing) evaluate.Chooser {
	if sampler == randomSampler {
		return nil
	}
	var host *sampling.PackingGoal
	if sampler == packingSampler {
		sampler, host = sampling.Variance, &sampling.PackingGoal{Tenants: len(ideal.Shares), Capacity: ideal.Capacity, Direction: ideal.Direction}
	}
	return study.Chooser(sampler, host)
}

func writeScores(w io.Writer, format output.Format, comparison evaluate.Study, recipes []study.Recipe, scores [][]evaluate.Score) error {
	columns := []string{"budget", "technique", "method", "rmse", "rmse_se", "mape_pct", "mape_se", "coverage_pct"}
	if comparison.Ideal != nil {
		columns = append(columns, "packing_loss_pct", "packing_loss_se")
	}
	if comparison.Service != nil {
		columns = append(columns, "answered_pct", "met_pct", "first_met_pct", "extra_cost_pct")
	}
	columns = append(columns, "claims", "true_claims_pct", "claim_samples")
	tenths := func(percent float64) output.Cell { return output.Measured(math.Round(10*percent) / 10) }
	rows := output.NewRows(w, format, columns...)
	for b, budget := range comparison.Budgets {
		for m, recipe := range recipes {
			s := scores[b][m]
			cells := []output.Cell{
				output.Count(budget), output.Text(string(recipe.Technique)), output.Text(string(recipe.Method)),
				output.Measured(s.RMSE.Mean), output.Measured(s.RMSE.StdErr), output.Measured(s.MAPE.Mean), output.Measured(s.MAPE.StdErr),
				tenths(s.Coverage.Mean),
			}
			if comparison.Ideal != nil {
				cells = append(cells, output.Measured(s.PackingLoss.Mean), output.Measured(s.PackingLoss.StdErr))
			}
			if comparison.Service != nil {
				cells = append(cells, tenths(s.Advice.Answered), tenths(s.Advice.Met), tenths(s.Advice.FirstMet), tenths(s.Advice.ExtraCost))
			}
			claims := make([]output.Cell, 3)
			if recipe.Advises() {
				claims[0] = output.Count(s.Claims.Made)
			}
			if s.Claims.Made > 0 {
				claims[1], claims[2] = tenths(100*float64(s.Claims.True)/float64(s.Claims.Made)), output.Count(s.Claims.Samples)
			}
			rows.Add(append(cells, claims...)...)
		}
	}
	return rows.Close()
}
