package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"harness/internal/api"
	"harness/internal/cli/analyze"
	"harness/internal/dataset"
	"harness/internal/library"
	"harness/internal/record"
	"harness/internal/results"
)

func storedDatasets(client connect) analyze.Daemon {
	return analyze.Daemon{
		Fetch: func(ctx context.Context, name, metric string) (library.Stored, error) {
			return client().Dataset(ctx, name, metric)
		},
		Import: func(ctx context.Context, data dataset.Dataset) error { return client().Import(ctx, data) },
		Measure: func(cmd *cobra.Command, file string) (record.Tenancy, []results.JudgedRun, error) {
			return measure(cmd, client(), file)
		},
		Library: func() analyze.Library { return client() },
	}
}

func measure(cmd *cobra.Command, client *api.Client, file string) (_ record.Tenancy, runs []results.JudgedRun, _ error) {
	status, err := client.Submit(cmd.Context(), record.Submission{Source: file})
	if err != nil {
		return record.Tenancy{}, nil, err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "measuring %s: %d runs%s\n", status.Name, status.RunsLeft, remaining(status))
	if status, err = showProgress(cmd, client, status.Name); err != nil {
		return record.Tenancy{}, nil, err
	}
	// Tenants that cannot keep up give no sample, which fails a campaign and is an answer here.
	if status.State != record.Completed && (status.State != record.Failed || status.Saturated == 0) {
		return record.Tenancy{}, nil, fmt.Errorf("%s %s", status.Name, printable(summary(status)))
	}
	begin := func(library.Columns) error { return nil }
	err = client.Runs(cmd.Context(), status.Name, false, begin, func(run results.JudgedRun) error { runs = append(runs, run); return nil })
	return *status.Tenancy, runs, err
}
