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
	"harness/internal/modeling/sampling"
)

const randomSampler sampling.Sampler = "random"

func evaluateCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "evaluate [--legacy DATA]... --target DATA [--budgets 5,10] [--runs 30]",
		Short: "Compare models on a target that is already measured",
		Long: `Give each model a few samples of the target, and score it on the rest. The
table has the mean and standard error, over the runs, of the root mean square
error and the mean absolute percentage error, and the share of true values
inside the 90% intervals.

DATA is a file or a stored dataset's name. --technique and --method take lists.`,
		Example: `  harnessctl evaluate --legacy old.csv --target new.csv
  harnessctl evaluate --legacy old.csv --target new.csv --technique auto --sampler variance`,
		Args: cobra.NoArgs,
	}
	var req request
	var study evaluate.Study
	sampler := randomSampler
	cmd.Flags().StringVar(&req.target, "target", "", "`DATA` that holds the true values")
	cmd.Flags().IntSliceVar(&study.Budgets, "budgets", []int{5, 10}, "the numbers `N,M` of samples to try")
	cmd.Flags().IntVar(&study.Runs, "runs", 30, "the number `N` of draws for each budget")
	cmd.Flags().Var(choose(&sampler, randomSampler, sampling.Variance, sampling.Bins), "sampler", "`NAME`: random, or variance or bins to choose samples as next does")
	cmd.Flags().IntVar(&study.Batch, "batch", 1, "have the sampler choose `N` at a time before it sees their values, as for N workers")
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
		}
		in, err := data.load(cmd, req)
		if err != nil {
			return err
		}
		models, err := flags.all(in)
		if err != nil {
			return err
		}
		study.Legacy, study.Target, study.Seed, study.Choose = in.legacy, in.target, *flags.seed, chooser(sampler)
		for _, m := range models {
			study.Models = append(study.Models, m.predict)
		}
		if slices.ContainsFunc(in.target.Samples, func(s dataset.Sample) bool { return s.Mean == 0 }) {
			output.Warn(cmd, fmt.Sprintf("%s has values of 0, which MAPE leaves out; go by RMSE for them", in.target.Name))
		}
		scores, err := study.Run(cmd.Context())
		if err != nil {
			return err
		}
		return writeScores(cmd.OutOrStdout(), *format, study.Budgets, models, scores)
	}
	return cmd
}

func chooser(sampler sampling.Sampler) evaluate.Chooser {
	if sampler == randomSampler {
		return nil
	}
	return func(p modeling.Problem, candidates, pending []dataset.Config) (dataset.Config, error) {
		advice, err := sampling.Next(p, sampling.Request{Candidates: candidates, Pending: pending, Sampler: sampler})
		return advice.Config, err
	}
}

func writeScores(w io.Writer, format output.Format, budgets []int, models []model, scores [][]evaluate.Score) error {
	rows := output.NewRows(w, format, "budget", "technique", "method", "rmse", "rmse_se", "mape_pct", "mape_se", "coverage_pct")
	for b, budget := range budgets {
		for m, model := range models {
			s := scores[b][m]
			rows.Add(output.Count(budget), output.Text(string(model.technique)), output.Text(string(model.method)),
				output.Measured(s.RMSE.Mean), output.Measured(s.RMSE.StdErr), output.Measured(s.MAPE.Mean), output.Measured(s.MAPE.StdErr),
				output.Measured(math.Round(10*s.Coverage.Mean)/10))
		}
	}
	return rows.Close()
}
