package analyze

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/flagset"
	"harness/internal/modeling/sampling"
	"harness/internal/modeling/study"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/remedy"
)

func nextCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "next [--legacy DATA]... --samples DATA [--candidates FILE] [--target-error 10%]",
		Short: "Choose the configuration to measure next",
		Long: `Choose the configuration to measure next, and estimate the model's mean
percentage error over the whole space. The estimate errs on the high side, and
comes with the likely error and the least that is plausible.

Samples are read in the order measured, and may be a bare header. Measure the
configuration, add its row, and ask again until done is true. With --tenants and
--capacity, the choice is what helps pack most, and not the whole space.

DATA is a file or a stored dataset's name. A campaign brings its own legacy data,
technique, seed, templates, sampler, packing and target error.`,
		Example: "  harnessctl next --legacy old.csv --samples new.csv --target-error 10% --format json",
		Args:    cobra.NoArgs,
	}
	var req request
	var target quantity.Fraction
	var sampler sampling.Sampler
	cmd.Flags().StringVar(&req.target, "samples", "", "`DATA` measured on the target so far")
	cmd.Flags().StringVar(&req.list, "candidates", "", "a `FILE` of the configurations to choose from (default: the whole space)")
	cmd.Flags().Var((*targetError)(&target), "target-error", "the error at which to stop, such as 10% (default: a campaign's)")
	cmd.Flags().Var(flagset.OneOf(&sampler, sampling.Variance, sampling.Bins), "sampler", "`NAME`: variance, or bins for the bin-weighted sampler and its plateau stop (default: a campaign's, or else variance)")
	data := addDataFlags(cmd, daemon)
	data.addLegacy(cmd)
	var chosen study.Technique
	cmd.Flags().Var(flagset.OneOf(&chosen, study.Auto, study.Ensemble), "technique", "`NAME`: auto or ensemble (default: ensemble with --templates, or else a campaign's, or else auto)")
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
		recipe := shape.shape(in.recipe)
		recipe.Technique, recipe.Seed = cmp.Or(chosen, shape.technique(in)), seed.or(recipe.Seed)
		recipe.Sampler, recipe.TargetError = cmp.Or(sampler, recipe.Sampler), cmp.Or(target, recipe.TargetError)
		if recipe.Technique != study.Ensemble {
			if err := shape.refuse(in); err != nil {
				return err
			}
		}
		// The bins sampler cannot choose for a packing, so a flag for either overrides a campaign's other.
		switch {
		case host.given():
			recipe.Sampler = sampler
			var warnings []string
			if recipe.Packing, warnings, err = host.of(in); err != nil {
				return err
			}
			output.Warn(cmd, warnings...)
		case sampler == sampling.Bins:
			recipe.Packing = nil
		}
		s, candidates, err := in.study(recipe, "--candidates")
		if err != nil {
			return err
		}
		advice, err := s.Advise(study.Choices{Candidates: dataset.Union(candidates)})
		if err != nil {
			return err
		}
		output.Warn(cmd, remedy.Texts(advice.Warnings)...)
		in.reportWeights(cmd, advice.LegacyWeights)
		return writeAdvice(cmd.OutOrStdout(), *format, in.params, in.levels.Spellings(), advice.Advice)
	}
	return cmd
}

// stopWords is how next prints a reason. Scripts read these, and a campaign's status has other spellings.
var stopWords = map[record.StopReason]string{
	record.TargetMet:   "target_met",
	record.Plateau:     "plateau",
	record.AllMeasured: "exhausted",
}

func writeAdvice(w io.Writer, format output.Format, params []string, spellings dataset.Spellings, advice sampling.Advice) error {
	reply := struct {
		Config         dataset.Config `json:"config"`
		Done           bool           `json:"done"`
		Stop           *string        `json:"stop"`
		EstimatedError *float64       `json:"estimated_error_pct"`
		LikelyError    *float64       `json:"likely_error_pct"`
		LeastError     *float64       `json:"least_error_pct"`
	}{Config: advice.Config, Done: advice.Stop == record.TargetMet || advice.Stop == record.Plateau}
	stop := stopWords[advice.Stop]
	if stop != "" {
		reply.Stop = &stop
	}
	estimates := make([]output.Cell, 3)
	if e := advice.Estimate; e != nil {
		reply.EstimatedError, reply.LikelyError, reply.LeastError = new(e.High.Percent()), new(e.Likely.Percent()), new(e.Low.Percent())
		estimates = []output.Cell{output.Measured(e.High.Percent()), output.Measured(e.Likely.Percent()), output.Measured(e.Low.Percent())}
	}
	if format == output.JSON {
		return output.WriteJSON(w, reply)
	}
	levels := make([]output.Cell, len(params))
	if advice.Config != nil {
		levels = output.Levels(params, advice.Config, spellings)
	}
	rows := output.NewRows(w, format, header(params, "done", "stop", "estimated_error_pct", "likely_error_pct", "least_error_pct")...)
	rows.Add(slices.Concat(levels, []output.Cell{output.Level(dataset.Bool(reply.Done)), output.Text(stop)}, estimates)...)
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
