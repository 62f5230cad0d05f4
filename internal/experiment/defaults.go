package experiment

import (
	"time"

	"harness/internal/dataset"
	"harness/internal/modeling/compare"
	"harness/internal/modeling/sampling"
	"harness/internal/record"
)

// defaultStart may be AutoStart only while scripts/bench/warm shows that its warm runs agree with fresh ones.
const defaultStart = record.FreshStart

// CurrentDefaults are those of a campaign that is submitted to this release.
func CurrentDefaults() record.Defaults {
	return record.Defaults{
		TPCC:  record.TPCC{Warehouses: 1, Connections: 8, Protocol: "procedures"},
		TPCW:  record.TPCW{Mix: "shopping", Items: 10_000, Browsers: 10},
		RUBiS: record.RUBiS{Mix: "bidding", Users: 50_000},
		Measure: record.Measure{
			Warmup: time.Minute, AutoWarmup: true,
			Duration: 10 * time.Minute, AutoDuration: true,
			Repeats:     record.Repeats{Min: 3, Max: 30, Precision: 0.05},
			MaxFailures: 5,
			Start:       defaultStart,
		},
		Strategy:       record.Grid,
		Sampler:        string(sampling.Variance),
		RepeatsByModel: true,
		Threshold:      compare.DefaultThreshold,
		MaxRounds:      100,
		MaxLevels:      dataset.MaxLevels,
		MaxConstraints: 50,
		Timeout:        time.Hour,
		BootTimeout:    3 * time.Minute,
		Account:        record.Account{User: "harness", Password: "harness"},
	}
}
