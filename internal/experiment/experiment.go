// Package experiment parses and validates the experiment file into typed
// values. It touches neither the host nor the store.
package experiment

import (
	"fmt"
	"regexp"

	"harness/internal/dataset"
	"harness/internal/modeling/sampling"
	"harness/internal/record"
)

// Experiment is one file.
type Experiment struct {
	Name    string
	Seed    uint64
	Testbed Testbed
	Workers Workers
	// The workload is one of these two.
	TPCC    *record.TPCC
	Command *Command
	Hooks   Hooks
	// Metric is the one that is filtered, repeated for and modeled.
	Metric string
	Space  dataset.Space
	// Configs is every configuration of Space that may be measured.
	Configs  []dataset.Config
	Measure  record.Measure
	Sampling Sampling
	// Defaults stood in for the keys that the file leaves out.
	Defaults record.Defaults
	// Guidance is nil until Guide has found templates or clues.
	Guidance *Guidance
	// Warnings are about parts of the file that have no effect.
	Warnings []string
}

// AutoLegacy, as a legacy dataset's name, stands for every compatible stored one.
const AutoLegacy = "auto"

// Sampling says which configurations are measured.
type Sampling struct {
	Strategy record.Strategy
	Sampler  sampling.Sampler
	// Packing, if set, is the host that samples are chosen for.
	Packing *sampling.Host
	// Legacy names stored datasets or files, and Templates stored texts or files.
	Legacy, Templates []string
	Goal              record.Goal
}

var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)

// CheckName says whether a campaign or dataset may have this name.
func CheckName(name string) error {
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%q cannot be a name; use up to 100 letters, digits, dots, dashes and underscores, starting with a letter or digit", name)
	}
	if name == AutoLegacy {
		return fmt.Errorf("%q cannot be a name, because legacy: auto means every compatible dataset; choose another", name)
	}
	return nil
}
