package cli

import (
	"context"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"harness/internal/cli/analyze"
	"harness/internal/library"
	"harness/internal/report"
	"harness/internal/results"
)

func reportCommand(client connect) *cobra.Command {
	return analyze.ReportCommand(storedDatasets(client), func(ctx context.Context, name string) (c report.Campaign, err error) {
		status, err := client().Status(ctx, name)
		if err != nil {
			return c, err
		}
		c.Status = report.Status{Campaign: status.Campaign, Warnings: status.Warnings, Environment: status.Environment}
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() (err error) {
			c.Sketches, err = client().Sketches(ctx, name)
			return err
		})
		group.Go(func() error {
			begin := func(library.Columns) error { return nil }
			return client().Runs(ctx, name, false, begin, func(run results.JudgedRun) error { c.Runs = append(c.Runs, run); return nil })
		})
		err = group.Wait()
		return c, err
	})
}
