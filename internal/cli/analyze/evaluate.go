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
	"harness/internal/modeling"
	"harness/internal/modeling/evaluate"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/sampling"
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
inside the 90% intervals.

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
	var study evaluate.Study
	sampler := randomSampler
	cmd.Flags().StringVar(&req.target, "target", "", "`DATA` that holds the true values")
	cmd.Flags().IntSliceVar(&study.Budgets, "budgets", []int{5, 10}, "the numbers `N,M` of samples to try")
	cmd.Flags().IntVar(&study.Runs, "runs", 30, "the number `N` of draws for each budget")
	cmd.Flags().Var(choose(&sampler, randomSampler, sampling.Variance, sampling.Bins, packingSampler), "sampler",
		"`NAME`: random; variance or bins, to choose samples as next does; or packing, as next does with --tenants and --capacity")
	cmd.Flags().IntVar(&study.Batch, "batch", 1, "have the sampler choose `N` at a time before it sees their values, as for N workers")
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
		case study.Batch < 1:
			return fmt.Errorf("--batch is %d; give 1 or more", study.Batch)
		case study.Batch > 1 && sampler == randomSampler:
			return errors.New("--batch changes nothing for random samples; add --sampler variance or bins")
		case sampler == packingSampler && !host.given():
			return errors.New("--sampler packing needs a host to pack; add --tenants and --capacity")
		case len(priced.settings) > 0 && len(levels.all()) == 0:
			return errors.New("--prices applies only to recommendations; add --at-least or --at-most")
		}
		in, err := data.load(cmd, req)
		if err != nil {
			return err
		}
		models, err := flags.all(in)
		if err != nil {
			return err
		}
		study.Legacy, study.Target, study.Seed = in.legacy, in.target, *flags.seed
		for _, m := range models {
			study.Models = append(study.Models, m.predict)
		}
		if slices.ContainsFunc(in.target.Samples, func(s dataset.Sample) bool { return s.Mean == 0 }) {
			output.Warn(cmd, fmt.Sprintf("%s has values of 0, which MAPE leaves out; go by RMSE for them", in.target.Name))
		}
		if host.given() {
			if study.Ideal, err = idealPacking(cmd, host, in, levels.all(), study.Seed); err != nil {
				return err
			}
		}
		study.Choose = chooser(sampler, study.Ideal)
		if len(levels.all()) > 0 {
			study.Service = &evaluate.Service{Levels: levels.all(), Count: defaultTop}
			if study.Service.Prices, err = priced.prices(cmd, dataset.SpaceOf(in.params, in.target.Configs())); err != nil {
				return err
			}
		}
		scores, err := study.Run(cmd.Context())
		if err != nil {
			return err
		}
		return writeScores(cmd.OutOrStdout(), *format, study, models, scores)
	}
	return cmd
}

// idealPacking packs the host knowing the whole target.
func idealPacking(cmd *cobra.Command, host *hostFlags, in inputs, levels []modeling.ServiceLevel, seed uint64) (*packing.Packing, error) {
	target := in.target
	var ofLevels modeling.Direction
	if len(levels) > 0 {
		ofLevels = levels[0].Direction
	}
	whole := modeling.Problem{Params: target.Params, Space: target.Configs(), Samples: target.Samples, Seed: seed}
	ideal, err := host.pack(cmd, in.goal(), ofLevels, whole, modeling.Surface{})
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
	var host *sampling.Host
	if sampler == packingSampler {
		sampler, host = sampling.Variance, &sampling.Host{Tenants: len(ideal.Shares), Capacity: ideal.Capacity, Direction: ideal.Direction}
	}
	return func(p modeling.Problem, candidates, pending []dataset.Config) (dataset.Config, error) {
		advice, err := sampling.Next(p, sampling.Request{Candidates: candidates, Pending: pending, Sampler: sampler, Host: host})
		return advice.Config, err
	}
}

func writeScores(w io.Writer, format output.Format, study evaluate.Study, models []model, scores [][]evaluate.Score) error {
	columns := []string{"budget", "technique", "method", "rmse", "rmse_se", "mape_pct", "mape_se", "coverage_pct"}
	if study.Ideal != nil {
		columns = append(columns, "packing_loss_pct", "packing_loss_se")
	}
	if study.Service != nil {
		columns = append(columns, "answered_pct", "met_pct", "first_met_pct", "extra_cost_pct")
	}
	tenths := func(percent float64) output.Cell { return output.Measured(math.Round(10*percent) / 10) }
	rows := output.NewRows(w, format, columns...)
	for b, budget := range study.Budgets {
		for m, model := range models {
			s := scores[b][m]
			cells := []output.Cell{
				output.Count(budget), output.Text(string(model.technique)), output.Text(string(model.method)),
				output.Measured(s.RMSE.Mean), output.Measured(s.RMSE.StdErr), output.Measured(s.MAPE.Mean), output.Measured(s.MAPE.StdErr),
				tenths(s.Coverage.Mean),
			}
			if study.Ideal != nil {
				cells = append(cells, output.Measured(s.PackingLoss.Mean), output.Measured(s.PackingLoss.StdErr))
			}
			if study.Service != nil {
				cells = append(cells, tenths(s.Advice.Answered), tenths(s.Advice.Met), tenths(s.Advice.FirstMet), tenths(s.Advice.ExtraCost))
			}
			rows.Add(cells...)
		}
	}
	return rows.Close()
}
