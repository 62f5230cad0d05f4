package experiment

import (
	"time"

	"harness/internal/modeling/sampling"
	"harness/internal/tpcc"
)

// Defaults is the value of each key that a file may leave out. A campaign is
// stored with the defaults that it was submitted under, and is always read with
// those, so a release with other defaults does not change it. Its JSON is part of the store's format.
type Defaults struct {
	TPCC     TPCC             `json:"tpcc"`
	Measure  Measure          `json:"measure"`
	Strategy Strategy         `json:"strategy"`
	Sampler  sampling.Sampler `json:"sampler"`
	// Timeout bounds a command or a hook.
	Timeout     time.Duration `json:"timeout_ns"`
	BootTimeout time.Duration `json:"boot_timeout_ns"`
	Account     Account       `json:"account"`
}

// CurrentDefaults are those of a campaign that is submitted to this release.
func CurrentDefaults() Defaults {
	return Defaults{
		TPCC: TPCC{Warehouses: 1, Connections: 8, Protocol: tpcc.Procedures},
		Measure: Measure{
			Warmup: time.Minute, AutoWarmup: true,
			Duration: 10 * time.Minute, AutoDuration: true,
			Repeats:     Repeats{Min: 3, Max: 30, Precision: 0.05},
			MaxFailures: 5,
		},
		Strategy:    Grid,
		Sampler:     sampling.Variance,
		Timeout:     time.Hour,
		BootTimeout: 3 * time.Minute,
		Account:     Account{User: "harness", Password: "harness"},
	}
}
