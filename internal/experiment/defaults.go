package experiment

import (
	"time"

	"harness/internal/modeling/sampling"
	"harness/internal/record"
	"harness/internal/tpcc"
)

// CurrentDefaults are those of a campaign that is submitted to this release.
func CurrentDefaults() record.Defaults {
	return record.Defaults{
		TPCC: record.TPCC{Warehouses: 1, Connections: 8, Protocol: string(tpcc.Procedures)},
		Measure: record.Measure{
			Warmup: time.Minute, AutoWarmup: true,
			Duration: 10 * time.Minute, AutoDuration: true,
			Repeats:     record.Repeats{Min: 3, Max: 30, Precision: 0.05},
			MaxFailures: 5,
		},
		Strategy:    record.Grid,
		Sampler:     string(sampling.Variance),
		Timeout:     time.Hour,
		BootTimeout: 3 * time.Minute,
		Account:     record.Account{User: "harness", Password: "harness"},
	}
}
