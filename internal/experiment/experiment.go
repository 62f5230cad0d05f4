// Package experiment parses and validates the experiment file into typed
// values. It touches neither the host nor the store.
package experiment

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	"harness/internal/dataset"
	"harness/internal/modeling/sampling"
	"harness/internal/quantity"
	"harness/internal/tpcc"
)

// Experiment is one file.
type Experiment struct {
	Name    string
	Seed    uint64
	Testbed Testbed
	Workers Workers
	// The workload is one of these two.
	TPCC    *TPCC
	Command *Command
	Hooks   Hooks
	// Metric is the one that is filtered, repeated for and modeled.
	Metric string
	Space  dataset.Space
	// Configs is every configuration of Space that may be measured.
	Configs  []dataset.Config
	Measure  Measure
	Sampling Sampling
	// Defaults stood in for the keys that the file leaves out.
	Defaults Defaults
	// Guidance is nil until Guide has found templates or clues.
	Guidance *Guidance
	// Warnings are about parts of the file that have no effect.
	Warnings []string

	// spellings is each parameter's levels as they were typed.
	spellings map[string]map[dataset.Value]string
}

// TPCC is the built-in workload.
type TPCC struct {
	Warehouses  int           `json:"warehouses"`
	Connections int           `json:"connections"`
	ThinkTime   bool          `json:"think_time"`
	Protocol    tpcc.Protocol `json:"protocol"`
}

// Strategy is a way of choosing configurations.
type Strategy string

// The strategies.
const (
	Grid     Strategy = "grid"
	Random   Strategy = "random"
	Latin    Strategy = "latin"
	Mapping  Strategy = "mapping"
	Ensemble Strategy = "ensemble"
)

// Modeled says whether a model chooses the configurations.
func (s Strategy) Modeled() bool { return s == Mapping || s == Ensemble }

// AutoLegacy, as a legacy dataset's name, stands for every compatible stored one.
const AutoLegacy = "auto"

// Sampling says which configurations are measured.
type Sampling struct {
	Strategy Strategy
	Sampler  sampling.Sampler
	// Packing, if set, is the host that samples are chosen for.
	Packing *sampling.Host
	// Legacy names stored datasets or files, and Templates stored texts or files.
	Legacy, Templates []string
	Goal              Goal
}

// Goal says when to stop. A zero field sets no bound.
type Goal struct {
	TargetError quantity.Fraction `json:"target_error,omitempty"`
	Samples     int               `json:"budget_samples,omitempty"`
	Time        time.Duration     `json:"budget_time_ns,omitempty"`
}

// Check says whether a strategy can pursue a goal.
func (g Goal) Check(strategy Strategy) error {
	switch {
	case g.TargetError < 0 || g.TargetError >= 1 || g.Samples < 0 || g.Time < 0:
		return errors.New("a target error is between 0% and 100%, and a budget is above zero")
	case strategy == Grid && g.TargetError > 0:
		return errors.New("the grid strategy measures every configuration and so has no target_error; use strategy: mapping")
	case strategy == Grid && g.Samples > 0:
		return errors.New("the grid strategy measures every configuration and so has no budget of samples; use strategy: random, latin or mapping")
	case strategy == Latin && g.Samples == 0:
		return errors.New("the latin strategy needs to know its size; add budget: {samples: 20}")
	case strategy != Grid && g == Goal{}:
		return fmt.Errorf("the %s strategy would never stop early; add target_error: 10%% or budget: {samples: 20}", strategy)
	}
	return nil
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
