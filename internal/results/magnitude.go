package results

import (
	"fmt"
	"math"

	"harness/internal/dataset"
	"harness/internal/record"
)

// failIfTooLarge reads a stored run as failed if it holds a value with which no sample can be computed.
func failIfTooLarge(run record.Run) record.Run {
	var largest float64
	for _, value := range run.Metrics {
		largest = max(largest, math.Abs(value))
	}
	if largest > dataset.MaxMagnitude {
		run.Metrics = nil
		run.Fault = &record.Fault{Kind: record.NoMetric, Reason: fmt.Sprintf("a metric was of size %g, above a dataset's limit of %g", largest, dataset.MaxMagnitude)}
	}
	return run
}
