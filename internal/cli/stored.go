package cli

import (
	"context"

	"harness/internal/campaign"
	"harness/internal/cli/analyze"
	"harness/internal/dataset"
)

func storedDatasets(client connect) analyze.Daemon {
	return analyze.Daemon{
		Fetch: func(ctx context.Context, name, metric string) (campaign.Stored, error) {
			return client().Dataset(ctx, name, metric)
		},
		Import:  func(ctx context.Context, data dataset.Dataset) error { return client().Import(ctx, data) },
		Library: func() analyze.Library { return client() },
	}
}
