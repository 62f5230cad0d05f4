package api

import (
	"context"
	"net/http"

	"harness/internal/sketch"
)

func (s *server) addSketchRoute() {
	route(s, "GET /v1/campaigns/{name}/sketches", "list-sketches", "Read every run's traces, in 255ths of their peaks",
		func(_ context.Context, in *named) ([]sketch.Run, error) { return s.Library.Sketches(in.Name) })
}

// Sketches fetches the traces of all of a campaign's runs, at a byte a second.
func (c *Client) Sketches(ctx context.Context, name string) ([]sketch.Run, error) {
	return call[[]sketch.Run](ctx, c, http.MethodGet, campaignPath(name, "/sketches"), none{})
}
