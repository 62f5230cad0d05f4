package api

import (
	"context"

	"harness/internal/dataset"
	"harness/internal/library"
)

type imported struct{ Body dataset.Dataset }

type datasetWanted struct {
	Name   string `path:"name"`
	Metric string `query:"metric" doc:"The metric to summarise, if not the main one."`
}

func (s *server) addDatasetRoutes() {
	route(s, "POST /v1/datasets", "import-dataset", "Store a dataset that was measured elsewhere",
		func(_ context.Context, in *imported) (none, error) { return none{}, s.Library.Import(in.Body) })
	route(s, "GET /v1/datasets/{name}", "get-dataset", "Read a dataset's samples",
		func(_ context.Context, in *datasetWanted) (library.Stored, error) {
			return s.Library.Dataset(in.Name, in.Metric)
		})
	route(s, "DELETE /v1/datasets/{name}", "delete-dataset", "Delete a dataset and its campaign's runs for good",
		func(_ context.Context, in *named) (none, error) { return none{}, s.Manager.Delete(in.Name) })
}
