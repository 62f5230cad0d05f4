package cli

import (
	"context"

	"harness/internal/cli/analyze"
	"harness/internal/dataset"
	"harness/internal/experiment"
)

func storedDatasets(client connect) analyze.Daemon {
	return analyze.Daemon{
		Fetch: func(ctx context.Context, name, metric string) (analyze.Stored, error) {
			stored, err := client().Dataset(ctx, name, metric)
			fetched := analyze.Stored{
				Dataset: stored.Dataset, Space: stored.Space, Failed: stored.Failed, Legacy: stored.Legacy, Templates: stored.Templates, Direction: stored.Direction,
			}
			if err != nil || len(stored.Space) == 0 {
				return fetched, err
			}
			// A campaign's claim about its error is about the model that steered it.
			status, err := client().Status(ctx, name)
			fetched.Ensemble = status.Strategy == experiment.Ensemble
			return fetched, err
		},
		Import:  func(ctx context.Context, data dataset.Dataset) error { return client().Import(ctx, data) },
		Library: func() analyze.Library { return client() },
	}
}
