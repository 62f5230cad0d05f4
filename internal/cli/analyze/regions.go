package analyze

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/modeling/ensemble"
	"harness/internal/modeling/study"
	"harness/internal/modeling/template"
	"harness/internal/quantity"
)

func regionsCommand(daemon Daemon) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "regions [TEMPLATE] --samples DATA [--templates FILE]",
		Short: "Show which template wins where, or where one template holds",
		Long: `Divide the space into regions, and rank the ensemble's templates in each by their
errors on samples that they were not fitted to. Show each region's winner or, given
a TEMPLATE's name, whether that one holds there. JSON has the whole ranking.

DATA is a file or a stored dataset's name.`,
		Example: `  harnessctl regions --samples results.csv
  harnessctl regions CPU-BOUND --samples results.csv --divisions 4 --tolerance 15%`,
		Args: cobra.MaximumNArgs(1),
	}
	var req request
	tolerance := quantity.Fraction(0.1)
	cmd.Flags().StringVar(&req.target, "samples", "", "`DATA` measured on the target")
	cmd.Flags().Var((*targetError)(&tolerance), "tolerance", "the mean error within which a template holds")
	data := addDataFlags(cmd, daemon)
	data.addLegacy(cmd)
	models := addCommonModelFlags(cmd)
	reload := addModelSource(cmd, daemon)
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := reload.into(cmd, &req, models); err != nil {
			return err
		}
		if req.target == "" && req.saved == nil {
			return errors.New("there are no samples of the target; give --samples DATA or a saved --model")
		}
		in, err := data.load(cmd, req)
		if err != nil {
			return err
		}
		// An ensemble is fitted to the data of a saved model of any technique, but one that was refitted is refitted.
		technique := study.Ensemble
		if slices.Contains(models.techniques.Chosen, study.Chorus) {
			technique = study.Chorus
			output.Warn(cmd, "a refit counts the old samples with the new, so its verdicts may be about the old; give --samples alone to test the new")
		}
		s, _, err := in.study(models.recipe(in, technique, ""), "a campaign as --samples")
		if err != nil {
			return err
		}
		regions, err := s.Regions()
		if err != nil {
			return err
		}
		names, own := templateNames(s, regions)
		if len(args) == 0 {
			for _, name := range names[:own] {
				summarizeVerdicts(cmd.ErrOrStderr(), regions, name, tolerance)
			}
			return writeWinners(cmd.OutOrStdout(), *format, in.levels.Spellings(), regions)
		}
		i := dataset.Index(names, args[0])
		if i < 0 {
			return fmt.Errorf("the ensemble has no template %.60q; %s", args[0], template.Nearest(args[0], names))
		}
		summarizeVerdicts(cmd.ErrOrStderr(), regions, names[i], tolerance)
		return writeVerdicts(cmd.OutOrStdout(), *format, in.levels.Spellings(), regions, names[i], tolerance)
	}
	return cmd
}

// templateNames lists an ensemble's members, of which the first few are the analyst's own.
func templateNames(s *study.Study, regions []ensemble.Region) (names []string, own int) {
	members := s.Recipe().Members
	for _, t := range s.Templates() {
		if members == nil || dataset.Index(members, t.Name) >= 0 {
			names, own = append(names, t.Name), own+1
		}
	}
	for _, region := range regions {
		for _, score := range region.Ranking {
			if !slices.Contains(names, score.Template) {
				names = append(names, score.Template)
			}
		}
	}
	return names, own
}

func regionCell(r ensemble.Region, spellings dataset.Spellings) output.Cell {
	return output.Text(r.String()).ShownAs(r.Describe(spellings))
}

func errorCell(score ensemble.Score) output.Cell {
	if score.Error == nil {
		return output.Cell{}
	}
	return output.Measured(score.Error.Percent())
}

func writeWinners(w io.Writer, format output.Format, spellings dataset.Spellings, regions []ensemble.Region) error {
	if format == output.JSON {
		return output.WriteJSON(w, regions)
	}
	rows := output.NewRows(w, format, "region", "configurations", "samples", "winner", "error_pct", "fitted")
	for _, r := range regions {
		score, _ := r.Judge(r.Winner, 0)
		rows.Add(regionCell(r, spellings), output.Count(r.Configurations), output.Count(r.Samples), output.Text(r.Winner), errorCell(score), output.Text(score.Fitted))
	}
	return rows.Close()
}

func writeVerdicts(w io.Writer, format output.Format, spellings dataset.Spellings, regions []ensemble.Region, name string, tolerance quantity.Fraction) error {
	rows := output.NewRows(w, format, "region", "verdict", "tested", "error_pct", "winner", "fitted")
	for _, r := range regions {
		score, verdict := r.Judge(name, tolerance)
		rows.Add(regionCell(r, spellings), output.Text(string(verdict)), output.Count(score.Tested), errorCell(score), output.Text(r.Winner), output.Text(score.Fitted))
	}
	return rows.Close()
}

func summarizeVerdicts(w io.Writer, regions []ensemble.Region, name string, tolerance quantity.Fraction) {
	counts, wins := map[ensemble.Verdict]int{}, 0
	for _, r := range regions {
		_, verdict := r.Judge(name, tolerance)
		counts[verdict]++
		if r.Winner == name {
			wins++
		}
	}
	fmt.Fprintf(w, "%s holds within %v in %d of the %d regions in its context, and wins %d", name, tolerance, counts[ensemble.Holds], len(regions)-counts[ensemble.Outside], wins)
	if untested := counts[ensemble.Untested]; untested > 0 {
		fmt.Fprintf(w, "; %d have too few samples to tell", untested)
	}
	fmt.Fprintln(w)
}
