package cli

import (
	"context"

	"github.com/spf13/cobra"

	"harness/internal/campaign"
	"harness/internal/cli/analyze"
	"harness/internal/report"
)

func reportCommand(client connect) *cobra.Command {
	return analyze.ReportCommand(storedDatasets(client), func(ctx context.Context, name string) (c report.Campaign, err error) {
		if c.Status, err = client().Status(ctx, name); err != nil {
			return c, err
		}
		begin := func(columns campaign.Columns) error { c.Metrics = columns.Metrics; return nil }
		if err := client().Runs(ctx, name, false, begin, func(run campaign.JudgedRun) error { c.Runs = append(c.Runs, run); return nil }); err != nil {
			return c, err
		}
		c.Sketches, err = client().Sketches(ctx, name)
		return c, err
	})
}
