package cli

import (
	"context"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"harness/internal/campaign"
	"harness/internal/cli/analyze"
	"harness/internal/report"
)

func reportCommand(client connect) *cobra.Command {
	return analyze.ReportCommand(storedDatasets(client), func(ctx context.Context, name string) (c report.Campaign, err error) {
		if c.Status, err = client().Status(ctx, name); err != nil {
			return c, err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() (err error) {
			c.Sketches, err = client().Sketches(ctx, name)
			return err
		})
		group.Go(func() error {
			begin := func(campaign.Columns) error { return nil }
			return client().Runs(ctx, name, false, begin, func(run campaign.JudgedRun) error { c.Runs = append(c.Runs, run); return nil })
		})
		err = group.Wait()
		return c, err
	})
}
