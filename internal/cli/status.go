package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"harness/internal/api"
	"harness/internal/campaign"
	"harness/internal/cli/output"
	"harness/internal/record"
)

func statusCommand(client connect) *cobra.Command {
	return reportingCommand("status NAME", "Show a campaign's progress, warnings and environment", client, (*api.Client).Status)
}

// reportingCommand makes a request about one campaign, and prints the status that comes back.
func reportingCommand(use, short string, client connect, request func(*api.Client, context.Context, string) (campaign.Status, error)) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: oneArgument}
	format := output.Flag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		status, err := request(client(), cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return printStatus(cmd, *format, status)
	}
	return cmd
}

func printStatus(cmd *cobra.Command, format output.Format, s campaign.Status) error {
	defer func() {
		output.Warn(cmd, s.Warnings...)
		if s.Log != "" {
			cmd.PrintErrln("its output ended with:\n" + printable(strings.TrimSpace(s.Log)))
		}
	}()
	switch format {
	case output.JSON:
		return output.WriteJSON(cmd.OutOrStdout(), s)
	case output.CSV:
		return printList(cmd, format, []campaign.Status{s})
	default:
	}
	samples := fmt.Sprintf("%d of %d configurations", s.Samples, s.Configurations)
	if s.Borrowed > 0 {
		samples += fmt.Sprintf(", and %d more with a borrowed value", s.Borrowed)
	}
	runs := fmt.Sprintf("%d: %d accepted, %d outlier, %d unsteady, %d invalid, %d failed", s.Runs, s.Accepted, s.Outliers, s.Unsteady, s.Invalid, s.Failed)
	if s.Saturated > 0 {
		runs += fmt.Sprintf(", %d saturated", s.Saturated)
	}
	fields := []field{
		{"campaign", s.Name}, {"state", summary(s)}, {"strategy", fmt.Sprintf("%s, seed %d", s.Strategy, s.Seed)},
		{"workload", s.Workload},
		{"samples", samples},
		{"runs", runs},
		{"machine time", roughly(s.Spent) + remaining(s)},
	}
	if s.Current != nil && s.Trials == nil {
		s.Trials = []campaign.Current{*s.Current}
	}
	for _, current := range s.Trials {
		fields = append(fields, field{"now", describeCurrent(&current, s.Spellings)})
	}
	fields = append(fields, field{"pool", s.Pool})
	for _, host := range s.Hosts {
		fields = append(fields, field{"worker", fmt.Sprintf("%s made %d runs", host.Name, host.Runs)})
	}
	for _, drift := range s.Drifts {
		fields = append(fields, field{"drift", describeDrift(drift)})
	}
	for _, finding := range s.Findings {
		if s.State != record.Completed {
			fields = append(fields, field{"so far", finding.String()})
		}
	}
	fields = append(fields, field{"error over time", describeHistory(s.ErrorHistory)})
	if model := s.Model; model != nil {
		if model.EstimatedError != nil {
			fields = append(fields, field{"estimated error", fmt.Sprintf("%.1f%%", model.EstimatedError.Percent())})
		}
		if model.LikelyError != nil {
			fields = append(fields, field{"likely error", fmt.Sprintf("%.1f%%", model.LikelyError.Percent())})
		}
		var winners []string
		for _, name := range slices.Sorted(maps.Keys(model.Winners)) {
			winners = append(winners, fmt.Sprint(name, " ", model.Winners[name]))
		}
		fields = append(fields, field{"regions won", strings.Join(winners, ", ")})
		for _, name := range slices.Sorted(maps.Keys(model.LegacyWeights)) {
			fields = append(fields, field{"legacy", fmt.Sprintf("%s, with %.0f%% of the model's weight", name, 100*model.LegacyWeights[name])})
		}
	}
	if v := s.Environment; v != nil {
		fields = append(fields,
			field{"host", fmt.Sprintf("%s: %d cores of %s, %v", v.Host.Name, v.Host.Cores, v.Host.CPUModel, v.Host.Memory)},
			field{"system", fmt.Sprintf("%s, Linux %s, cgroup v%d, harness %s", v.Host.OS, v.Host.Kernel, v.CgroupVersion, v.HarnessVersion)},
			field{"server", v.Server}, field{"database", v.External})
		if v.Hypervisor != "" {
			fields = append(fields, field{"guests", map[bool]string{true: "emulated", false: "on KVM"}[v.Emulated] + ", with " + v.Hypervisor})
		}
	}
	return printFields(cmd.OutOrStdout(), fields)
}
