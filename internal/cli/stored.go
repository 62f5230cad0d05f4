package cli

import (
	"context"

	"harness/internal/cli/analyze"
	"harness/internal/dataset"
	"harness/internal/library"
)

func storedDatasets(client connect) analyze.Daemon {
	return analyze.Daemon{
		Fetch: func(ctx context.Context, name, metric string) (library.Stored, error) {
			return client().Dataset(ctx, name, metric)
		},
		Import:  func(ctx context.Context, data dataset.Dataset) error { return client().Import(ctx, data) },
		Library: func() analyze.Library { return client() },
	}
}
