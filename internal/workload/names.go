package workload

import (
	"slices"

	"harness/internal/dataset"
)

// NameIsTaken says whether a table of a dataset has a column of that name already.
func NameIsTaken(name string, space dataset.Space, metrics []dataset.Metric) bool {
	columns := []string{"ci95", "runs", "status", "cpu_used", "read_mibps", "write_mibps", "predicted", "low", "high"}
	return dataset.Index(slices.Concat(columns, space.Names(), dataset.MetricNames(metrics)), name) >= 0
}
