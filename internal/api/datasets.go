package api

import (
	"context"

	"harness/internal/dataset"
	"harness/internal/library"
	"harness/internal/modeling/compare"
	"harness/internal/quantity"
)

type imported struct{ Body dataset.Dataset }

type datasetWanted struct {
	Name   string `path:"name"`
	Metric string `query:"metric" doc:"The metric to summarise, if not the main one."`
}

type comparisonWanted struct {
	Name      string  `path:"name"`
	Against   string  `query:"against" doc:"The dataset that this one's values are divided by."`
	By        string  `query:"by" doc:"In its place, the parameter whose levels are compared with its first."`
	Metric    string  `query:"metric" doc:"The metric to compare, if not the main one."`
	Direction string  `query:"direction" enum:"higher,lower" doc:"Which values are better, if the metric does not say."`
	Threshold float64 `query:"threshold" exclusiveMinimum:"0" exclusiveMaximum:"1" doc:"The least change that matters, as a fraction."`
}

func (s *server) addDatasetRoutes() {
	route(s, "GET /v1/datasets/{name}/comparison", "compare-dataset", "Compare a dataset with another, or the levels of one of its parameters",
		func(_ context.Context, in *comparisonWanted) (compare.Result, error) {
			options := compare.Options{Direction: dataset.Direction(in.Direction), Threshold: quantity.Fraction(in.Threshold)}
			return s.Library.Compare(library.Question{Name: in.Name, Against: in.Against, By: in.By, Metric: in.Metric, Options: options})
		})
	route(s, "POST /v1/datasets", "import-dataset", "Store a dataset that was measured elsewhere",
		func(_ context.Context, in *imported) (none, error) { return none{}, s.Library.Import(in.Body) })
	route(s, "GET /v1/datasets/{name}", "get-dataset", "Read a dataset's samples",
		func(_ context.Context, in *datasetWanted) (library.Stored, error) {
			return s.Library.Dataset(in.Name, in.Metric)
		})
	route(s, "DELETE /v1/datasets/{name}", "delete-dataset", "Delete a dataset and its campaign's runs for good",
		func(_ context.Context, in *named) (none, error) { return none{}, s.Manager.Delete(in.Name) })
}
