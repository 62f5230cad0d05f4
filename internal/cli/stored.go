package cli

import (
	"context"

	"harness/internal/cli/analyze"
	"harness/internal/dataset"
)

func storedDatasets(client connect) analyze.Daemon {
	return analyze.Daemon{
		Fetch: func(ctx context.Context, name, metric string) (analyze.Stored, error) {
			stored, err := client().Dataset(ctx, name, metric)
			return analyze.Stored{Dataset: stored.Dataset, Space: stored.Space, Legacy: stored.Legacy}, err
		},
		Import:  func(ctx context.Context, data dataset.Dataset) error { return client().Import(ctx, data) },
		Library: func() analyze.Library { return client() },
	}
}
