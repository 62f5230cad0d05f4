package api

import (
	"context"
	"net/http"

	"harness/internal/campaign"
)

func (s *server) addWorkerRoute() {
	route(s, "GET /v1/workers", "list-workers", "List the workers of every pool",
		func(context.Context, *none) ([]campaign.Worker, error) { return s.Manager.Workers(), nil })
}

// Workers lists the workers of every pool.
func (c *Client) Workers(ctx context.Context) ([]campaign.Worker, error) {
	return call[[]campaign.Worker](ctx, c, http.MethodGet, "workers", none{})
}
