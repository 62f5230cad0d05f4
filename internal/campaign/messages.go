package campaign

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"harness/internal/record"
)

func warnings(c record.Campaign) []string {
	all := slices.Clone(c.Caveats)
	add := func(count, of int, what string) {
		if count > 0 {
			all = append(all, fmt.Sprintf("%d of %d %s", count, of, what))
		}
	}
	runs := fmt.Sprintf("`harnessctl export %s --runs`", c.Name)
	add(c.Invalid+c.Failed, c.Runs, "runs were invalid or failed; "+runs+" gives the reasons, and `harnessctl log "+c.Name+"` the output")
	add(c.Unsteady, c.Runs, "runs found no mean that can be trusted, and are kept out of the dataset; "+runs+" gives the reasons")
	add(c.SaturatedConfigurations, c.Configurations, "configurations cannot keep up with their arrival rate, and so have no value")
	add(c.Abandoned, c.Configurations, "configurations have no accepted run, and are missing from the dataset")
	add(c.Warned[record.Unsteady], c.Runs, "runs were not steady in their fixed window, so a longer run may differ; use duration: auto")
	add(c.Warned[record.Contended], c.Runs, "runs were short of CPU, which the driver or other processes took; stop other work, or set a cpu limit that leaves room for them")
	add(c.Warned[record.Brief], c.Runs, "runs were too short for their limits to bind, so they were too fast; give each a few seconds of work")
	add(c.Warned[record.Conflicts], c.Runs, "runs gave up transactions to lock conflicts; use a larger database or fewer connections")
	add(c.Warned[record.SharedDisk], c.Runs, "runs shared the disk with a backup, an import, an upload, a deletion or a report; pause the campaign for large ones")
	add(c.Warned[record.Upgraded], c.Runs, "runs were made by another version of harness than the campaign began under; measure under a new name for numbers to publish")
	add(c.Imprecise, c.Samples, "samples did not reach the precision; raise repeats.max or duration")
	add(c.Emulated, c.Runs, "runs were made in emulated guests, so their speed is not this hardware's; use a host with KVM for numbers to publish")
	add(c.Warned[record.OtherKind], c.Runs, "runs were made on other hardware or software than the campaign names, as mixed: true allows; "+runs+" gives each one's host")
	add(c.Warned[record.SharedHost], c.Runs, "runs were made by a worker that shares its machine with the coordinator or another worker; give each a machine of its own")
	add(c.Warned[record.NoTraces], c.Runs, "runs came without their traces; raise the broker's max_payload")
	for _, drift := range c.Drifts {
		all = append(all, fmt.Sprintf("drift: the results of %s moved by %+.0f%% before run %d, so its earlier runs were set aside as outliers, and the model rests on the later ones",
			cmp.Or(drift.Host, "the host"), drift.Change.Percent(), drift.Before))
	}
	for _, host := range c.Dismissed {
		all = append(all, fmt.Sprintf("worker %s was dismissed for failing run after run, which are not held against their configurations; %s gives the reasons", host, runs))
	}
	for _, host := range c.Hosts {
		if host.Bias != 0 {
			all = append(all, fmt.Sprintf("host %s reads %+.1f%% against the other hosts, on the configurations that they share; check it, or put it in a pool of its own", host.Name, host.Bias.Percent()))
		}
	}
	if c.Model != nil {
		all = append(all, c.Model.Warnings...)
	}
	return all
}

// explainCoverage accounts for the configurations of a campaign that has none left to try.
func explainCoverage(p record.Progress) string {
	if p.Samples == p.Configurations {
		return "every configuration was measured"
	}
	text := fmt.Sprintf("%d of %d configurations were measured", p.Samples, p.Configurations)
	if p.Borrowed > 0 {
		text += fmt.Sprintf(", %d borrow the value of an equivalent", p.Borrowed)
	}
	if p.SaturatedConfigurations > 0 {
		text += fmt.Sprintf(", %d are saturated", p.SaturatedConfigurations)
	}
	if p.Abandoned > 0 {
		text += fmt.Sprintf(", %d gave no accepted run", p.Abandoned)
	}
	return text
}

func explainComparison(c record.Campaign) string {
	var parts []string
	for _, finding := range c.Findings {
		parts = append(parts, finding.String())
	}
	if c.StopReason == record.TimeBudget {
		parts = append(parts, fmt.Sprintf("the time budget of %v was used up", c.Goal.Time))
	} else if c.StopReason != record.VerdictReached {
		parts = append(parts, "the repeats were used up; to go on, run the file again with more, or with a wider threshold")
	}
	return strings.Join(parts, "; ")
}

// explainStop says why a campaign completed and, if it had a target, how near it came.
func explainStop(c record.Campaign) string {
	if c.Strategy == record.Compare {
		return explainComparison(c)
	}
	why := map[record.StopReason]string{
		record.TargetMet:    "the target error was met",
		record.Plateau:      "the error stopped improving",
		record.Drifting:     "the host kept drifting",
		record.SampleBudget: fmt.Sprintf("the budget of %d samples was used up", c.Goal.Samples),
		record.TimeBudget:   fmt.Sprintf("the time budget of %v was used up", c.Goal.Time),
	}[c.StopReason]
	if c.StopReason == record.AllMeasured {
		why = explainCoverage(c.Progress)
	}
	reached := "too few samples to estimate the error"
	if c.Model != nil && c.Model.EstimatedError != nil {
		reached = fmt.Sprintf("estimated error %.1f%%", c.Model.EstimatedError.Percent())
	} else if c.Goal.TargetError == 0 {
		return why
	}
	switch {
	case c.Goal.TargetError == 0:
		return why + "; " + reached
	case c.StopReason == record.TargetMet:
		return fmt.Sprintf("the target error of %v was met: %s", c.Goal.TargetError, reached)
	case c.StopReason == record.Drifting:
		return fmt.Sprintf("%s, and the target error of %v was NOT met; measure on a steadier host", why, c.Goal.TargetError)
	case c.StopReason == record.AllMeasured:
		return fmt.Sprintf("%s, and the target error of %v was NOT met: %s; more repeats or longer runs would lower it", why, c.Goal.TargetError, reached)
	}
	return fmt.Sprintf("%s, and the target error of %v was NOT met: %s; `harnessctl resume %s` goes on with a larger budget", why, c.Goal.TargetError, reached, c.Name)
}
