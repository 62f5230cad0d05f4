// Package experiment parses and validates the experiment file into typed
// values. It touches neither the host nor the store, and each kind of workload and testbed reads its own section.
package experiment

import (
	"fmt"
	"regexp"

	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/modeling/sampling"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
	"harness/internal/workload"
)

// Experiment is one file.
type Experiment struct {
	Name     string
	Seed     uint64
	Testbed  Testbed
	Workers  Workers
	Mode     workload.Mode
	Workload workload.Workload
	Hooks    Hooks
	// Metric is the one that is filtered, repeated for and modeled.
	Metric string
	Space  dataset.Space
	// Configs is every configuration of Space that may be measured.
	Configs  []dataset.Config
	Measure  record.Measure
	Sampling Sampling
	// Defaults stood in for the keys that the file leaves out.
	Defaults record.Defaults
	// Engines is those that its servers may be of.
	Engines engine.Table
	// Guidance is nil until Guide has found templates or clues.
	Guidance *Guidance
	// Tenancy is nil for an experiment of one workload. With it, there is no Testbed or Workload but the tenants' own.
	Tenancy *Tenancy
	// Warnings are about parts of the file that have no effect.
	Warnings []string
}

// Testbed is the system under test.
type Testbed struct {
	testbed.Spec
	// Server is the database server's program, or empty for the usual one.
	Server string
	// Settings are server variables that hold for every trial.
	Settings engine.Variables
}

// WithInputs is the experiment with the files that its workload reads itself, if it reads any.
func (e *Experiment) WithInputs(inputs workload.Inputs) *Experiment {
	based, ok := e.Workload.(workload.FileBased)
	if !ok {
		return e
	}
	bound := *e
	bound.Workload = based.WithInputs(inputs)
	return &bound
}

// CheckInputs finds the mistakes in those files that show without a server.
func (e *Experiment) CheckInputs(inputs workload.Inputs) error {
	if based, ok := e.WithInputs(inputs).Workload.(workload.FileBased); ok {
		return based.Check(e.Engines.Syntaxes())
	}
	return nil
}

// Metrics lists what the workload reports, the default one first.
func (e *Experiment) Metrics() []dataset.Metric {
	if e.Tenancy != nil {
		return e.Tenancy.metrics()
	}
	return e.Workload.Metrics()
}

// Inputs is the files that the experiment's own workload names.
func (e *Experiment) Inputs() []string {
	if e.Tenancy != nil {
		return nil
	}
	return e.Workload.Files().Inputs
}

// MetricNames lists the names of Metrics.
func (e *Experiment) MetricNames() []string { return dataset.MetricNames(e.Metrics()) }

// Direction is that of one of its metrics.
func (e *Experiment) Direction(metric string) dataset.Direction {
	for _, m := range e.Metrics() {
		if m.Name == metric {
			return m.Direction
		}
	}
	return ""
}

// AutoLegacy, as a legacy dataset's name, stands for every compatible stored one.
const AutoLegacy = "auto"

// Sampling says which configurations are measured.
type Sampling struct {
	Strategy record.Strategy
	Sampler  sampling.Sampler
	// Packing, if set, is the host that samples are chosen for.
	Packing *sampling.PackingGoal
	// Legacy names stored datasets or files, and Templates stored texts or files.
	Legacy, Templates []string
	Goal              record.Goal
	// By and Threshold are for the compare strategy.
	By        string
	Threshold quantity.Fraction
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
