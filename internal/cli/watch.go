package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"harness/internal/api"
	"harness/internal/campaign"
	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/record"
	"harness/internal/results"
)

func watchCommand(client connect) *cobra.Command {
	cmd := &cobra.Command{Use: "watch NAME", Short: "Follow a campaign to its end", Args: oneArgument}
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return follow(cmd, client(), *format, args[0]) }
	return cmd
}

// follow shows progress on the error stream, then the final status. It fails unless the campaign completed.
func follow(cmd *cobra.Command, client *api.Client, format output.Format, name string) error {
	last, err := showProgress(cmd, client, name)
	if err != nil {
		return err
	}
	if err := printStatus(cmd, format, last); err != nil || last.State == record.Completed {
		return err
	}
	return fmt.Errorf("%s %s", name, printable(summary(last)))
}

// showProgress returns the status that the campaign ended in.
func showProgress(cmd *cobra.Command, client *api.Client, name string) (last campaign.Status, _ error) {
	p := &progress{out: cmd.ErrOrStderr()}
	if file, ok := p.out.(*os.File); ok {
		p.width, _, _ = term.GetSize(int(file.Fd())) // Anything but a terminal has none.
	}
	err := client.Watch(cmd.Context(), name, func(status campaign.Status) error {
		last = status
		p.show(status)
		return nil
	})
	p.erase()
	return last, err
}

func summary(s campaign.Status) string {
	if s.Message == "" {
		return string(s.State)
	}
	return string(s.State) + ": " + s.Message
}

// progress prints a line for each run, drift and estimate of the error and, on a terminal, keeps a live line below them.
type progress struct {
	out   io.Writer
	width int
	// The rest is what has been printed already. shownEstimate is the count of runs behind that estimate.
	shownRun      int
	shownEstimate int
	shownDrifts   int
	shownPairs    int
	shownStage    string
}

func (p *progress) erase() {
	if p.width > 0 {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}

func (p *progress) show(s campaign.Status) {
	p.erase()
	position := fmt.Sprintf("[%d/%d]", s.Runs, s.Runs+s.RunsLeft)
	if run := s.LastRun; run != nil && run.Number > p.shownRun {
		p.shownRun = run.Number
		fmt.Fprintln(p.out, printable(position+" "+describeRun(*run, s.Campaign)+remaining(s)))
	}
	p.showModel(s)
	stage := ""
	switch {
	case s.State == record.Queued || s.State == record.Paused || s.State == record.Running && s.Message != "":
		stage = summary(s)
	case s.Current != nil && s.Current.Config == nil:
		stage = string(s.Current.Phase)
	case s.Current != nil && p.width > 0:
		line := []rune(printable(position + " " + describeCurrent(s.Current, s.Spellings) + remaining(s)))
		fmt.Fprint(p.out, string(line[:min(len(line), p.width-1)]))
	}
	if stage != "" && stage != p.shownStage {
		fmt.Fprintln(p.out, s.Name, printable(stage))
	}
	p.shownStage = cmp.Or(stage, p.shownStage)
}

func (p *progress) showModel(s campaign.Status) {
	for ; p.shownDrifts < len(s.Drifts); p.shownDrifts++ {
		fmt.Fprintln(p.out, printable("drift: "+describeDrift(s.Drifts[p.shownDrifts])+", so its earlier runs are set aside"))
	}
	if len(s.Findings) > 0 && s.Findings[0].Pairs > p.shownPairs && !s.State.Ended() {
		p.shownPairs = s.Findings[0].Pairs
		for _, finding := range s.Findings {
			fmt.Fprintln(p.out, printable(finding.String()))
		}
	}
	if len(s.ErrorHistory) == 0 {
		return
	}
	latest := s.ErrorHistory[len(s.ErrorHistory)-1]
	// An estimate from before the latest drift rests on runs that are set aside.
	outdated := len(s.Drifts) > 0 && latest.Runs < s.Drifts[len(s.Drifts)-1].Before
	if latest.Runs <= p.shownEstimate || outdated {
		return
	}
	p.shownEstimate = latest.Runs
	line := "estimated error " + describeEstimate(latest)
	if s.Goal.TargetError > 0 {
		line += fmt.Sprintf("; the target is %v", s.Goal.TargetError)
	}
	fmt.Fprintln(p.out, line)
}

func describeRun(run results.JudgedRun, c record.Campaign) string {
	text := cmp.Or(c.Spellings.Config(run.Config), fmt.Sprint("run ", run.Number)) + ":"
	if value, ok := run.Metrics[c.Metric]; ok {
		text += " " + output.Round(value) + " " + c.Metric
	}
	if c.Pool != "" && run.Host != "" {
		text += " on " + run.Host
	}
	if run.Status != results.Accepted {
		return fmt.Sprintf("%s %s (%s)", text, run.Status, run.Reason)
	}
	for _, warning := range run.Warnings {
		text += ", " + string(warning.Kind)
	}
	return text
}

func describeCurrent(current *campaign.Current, spellings dataset.Spellings) string {
	text := string(current.Phase)
	if len(current.Config) > 0 {
		text += " " + spellings.Config(current.Config)
	}
	if current.Host != "" {
		text += " on " + current.Host
	}
	if current.TpmC != nil {
		text += fmt.Sprintf(" at %.0f tpmC", *current.TpmC)
	} else if current.TPS != nil {
		text += fmt.Sprintf(" at %.0f tps", *current.TPS)
	}
	return text
}

func remaining(s campaign.Status) string {
	if s.Remaining == 0 {
		return ""
	}
	return "; about " + roughly(s.Remaining) + " remaining"
}
