package analyze

import (
	"errors"
	"io"
	"math"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling/clue"
	"harness/internal/modeling/ensemble"
	"harness/internal/modeling/sampling"
	"harness/internal/quantity"
)

func nextCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "next [--legacy DATA]... --samples DATA [--candidates FILE] [--target-error 10%]",
		Short: "Choose the configuration to measure next",
		Long: `Choose the configuration to measure next, and estimate the model's mean
percentage error over the whole space.

Samples are read in the order measured, and may be a bare header. Measure the
configuration, add its row, and ask again until done is true. With --tenants and
--capacity, the choice is what helps pack most, and not the whole space.

DATA is a file or a stored dataset's name.`,
		Example: "  harnessctl next --legacy old.csv --samples new.csv --target-error 10% --format json",
		Args:    cobra.NoArgs,
	}
	var req request
	var ask sampling.Request
	cmd.Flags().StringVar(&req.target, "samples", "", "`DATA` measured on the target so far")
	cmd.Flags().StringVar(&req.list, "candidates", "", "a `FILE` of the configurations to choose from (default: the whole space)")
	cmd.Flags().Var((*targetError)(&ask.TargetError), "target-error", "the error at which to stop, such as 10%")
	ask.Sampler = sampling.Variance
	cmd.Flags().Var(choose(&ask.Sampler, sampling.Variance, sampling.Bins), "sampler", "`NAME`: variance, or bins for the bin-weighted sampler and its plateau stop")
	data := addDataFlags(cmd, daemon)
	data.addLegacy(cmd)
	var chosen technique
	cmd.Flags().Var(choose(&chosen, autoTechnique, ensembleTechnique), "technique", "`NAME`: auto or ensemble (default: auto, or ensemble with templates)")
	shape := addEnsembleFlags(cmd)
	host := addHostFlags(cmd)
	seed := addSeed(cmd)
	format := output.Flag(cmd)
	_ = cmd.MarkFlagRequired("samples") // The flag exists.
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		in, err := data.load(cmd, req)
		if err != nil {
			return err
		}
		candidates, err := in.wanted("--candidates")
		if err != nil {
			return err
		}
		problem, err := in.problem(candidates, *seed)
		if err != nil {
			return err
		}
		if ask.Host, err = host.sampleFor(cmd, in); err != nil {
			return err
		}
		plan, err := clue.Apply(in.templates.Clues, problem.Space)
		if err != nil {
			return err
		}
		problem.Space, ask.Candidates = plan.Modeled(problem.Samples), plan.Open(dataset.Union(candidates), in.target.Configs())
		if ask.Candidates = dataset.Without(ask.Candidates, in.failed); ask.Host != nil {
			problem.Space = dataset.Without(problem.Space, in.failed)
		}
		var advice ensemble.Advice
		if chosen == ensembleTechnique || chosen == "" && shape.implied(in) {
			advice, err = shape.of(in).Next(problem, ask)
		} else if err = shape.refuse(in); err == nil {
			advice.Advice, err = sampling.Next(problem, ask)
		}
		if err != nil {
			return err
		}
		output.Warn(cmd, advice.Warnings...)
		in.reportWeights(cmd, advice.LegacyWeights)
		return writeAdvice(cmd.OutOrStdout(), *format, in.params, advice.Advice)
	}
	return cmd
}

func addSeed(cmd *cobra.Command) *uint64 {
	return cmd.Flags().Uint64("seed", 0, "the seed `N` of every random draw")
}

func writeAdvice(w io.Writer, format output.Format, params []string, advice sampling.Advice) error {
	reply := struct {
		Config         dataset.Config `json:"config"`
		Done           bool           `json:"done"`
		Stop           *sampling.Stop `json:"stop"`
		EstimatedError *float64       `json:"estimated_error_pct"`
	}{Config: advice.Config, Done: advice.Stop == sampling.TargetMet || advice.Stop == sampling.Plateau}
	if advice.Stop != "" {
		reply.Stop = &advice.Stop
	}
	var estimate output.Cell
	if e := advice.EstimatedError; e != nil && !math.IsNaN(e.Percent()) && !math.IsInf(e.Percent(), 0) {
		reply.EstimatedError, estimate = new(e.Percent()), output.Measured(e.Percent())
	}
	if format == output.JSON {
		return output.WriteJSON(w, reply)
	}
	levels := make([]output.Cell, len(params))
	if advice.Config != nil {
		levels = output.Levels(params, advice.Config)
	}
	rows := output.NewRows(w, format, header(params, "done", "stop", "estimated_error_pct")...)
	rows.Add(append(levels, output.Level(dataset.Bool(reply.Done)), output.Text(string(advice.Stop)), estimate)...)
	return rows.Close()
}

// targetError is the value of --target-error.
type targetError quantity.Fraction

func (t *targetError) Type() string { return "percent" }

func (t *targetError) String() string {
	if *t == 0 {
		return ""
	}
	return quantity.Fraction(*t).String()
}

func (t *targetError) Set(text string) error {
	fraction, err := quantity.ParseFraction(text)
	if err == nil && fraction <= 0 {
		return errors.New("no model is exact; give an error above 0%, such as 10%")
	}
	*t = targetError(fraction)
	return err
}
