package record

import (
	"errors"
	"fmt"
	"time"

	"harness/internal/quantity"
)

// Strategy is a way of choosing configurations.
type Strategy string

// The strategies.
const (
	Grid     Strategy = "grid"
	Random   Strategy = "random"
	Latin    Strategy = "latin"
	Mapping  Strategy = "mapping"
	Ensemble Strategy = "ensemble"
	Compare  Strategy = "compare"
)

// Modeled says whether a model chooses the configurations.
func (s Strategy) Modeled() bool { return s == Mapping || s == Ensemble }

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
	case strategy == Compare && (g.TargetError > 0 || g.Samples > 0):
		return errors.New("the compare strategy measures until its verdict is sure, and so has no target_error or budget of samples; bound it with measure.repeats or budget.time")
	case strategy == Latin && g.Samples == 0:
		return errors.New("the latin strategy needs to know its size; add budget: {samples: 20}")
	case strategy != Grid && strategy != Compare && g == Goal{}:
		return fmt.Errorf("the %s strategy would never stop early; add target_error: 10%% or budget: {samples: 20}", strategy)
	}
	return nil
}

// Measure says how one configuration is measured.
type Measure struct {
	// Warmup is fixed or, with AutoWarmup, a cap.
	Warmup     time.Duration `json:"warmup_ns"`
	AutoWarmup bool          `json:"auto_warmup"`
	// Duration is the window's length or, with AutoDuration, a cap.
	Duration     time.Duration `json:"duration_ns"`
	AutoDuration bool          `json:"auto_duration"`
	Repeats      Repeats       `json:"repeats"`
	// MaxFailures is how many runs in a row may fail before the campaign does.
	MaxFailures int `json:"max_failures"`
	// Start is empty in defaults that are older than the key, and is then FreshStart.
	Start Start `json:"start,omitempty"`
}

// Start says whether a trial may use the server of the trial before.
type Start string

const (
	// FreshStart restores the database and starts a server for every trial.
	FreshStart Start = "fresh"
	// WarmStart keeps the server wherever it can be kept.
	WarmStart Start = "warm"
	// AutoStart keeps it only where warm runs agree with fresh ones.
	AutoStart Start = "auto"
)

// Repeats is exactly Min runs, whatever becomes of them, unless it is adaptive or left to the model.
type Repeats struct {
	Min int `json:"min"`
	Max int `json:"max"`
	// Precision is the widest acceptable 95% half-width, as a share of the mean.
	Precision quantity.Fraction `json:"precision"`
	// ByModel has the model choose each run after the first, up to Max.
	ByModel bool `json:"by_model,omitempty"`
}

// Adaptive says whether Min and Max count accepted runs, and Precision decides between them.
func (r Repeats) Adaptive() bool { return r.Precision > 0 }

// Defaults is the value of each key that a file may leave out. A campaign is
// stored with the defaults that it was submitted under, and is always read with
// those, so a release with other defaults does not change it.
type Defaults struct {
	TPCC     TPCC     `json:"tpcc"`
	TPCW     TPCW     `json:"tpcw,omitzero"`
	RUBiS    RUBiS    `json:"rubis,omitzero"`
	Measure  Measure  `json:"measure"`
	Strategy Strategy `json:"strategy"`
	Sampler  string   `json:"sampler"`
	// RepeatsByModel leaves the repeats to a strategy's model, where it has one that can choose them.
	RepeatsByModel bool `json:"repeats_by_model,omitempty"`
	// Threshold and MaxRounds are for the compare strategy.
	Threshold quantity.Fraction `json:"threshold,omitempty"`
	MaxRounds int               `json:"max_rounds,omitempty"`
	// MaxLevels bounds the configurations times the parameters, and MaxConstraints those. Defaults that are older than a limit have 0, and no limit.
	MaxLevels      int `json:"max_levels,omitempty"`
	MaxConstraints int `json:"max_constraints,omitempty"`
	// Timeout bounds a command or a hook.
	Timeout     time.Duration `json:"timeout_ns"`
	BootTimeout time.Duration `json:"boot_timeout_ns"`
	Account     Account       `json:"account"`
}

// TPCC is the settings of that workload.
type TPCC struct {
	Warehouses  int    `json:"warehouses"`
	Connections int    `json:"connections"`
	ThinkTime   bool   `json:"think_time"`
	Protocol    string `json:"protocol"`
}

// Account is how the harness logs in to a guest's server.
type Account struct {
	User     string `json:"user"`
	Password string `json:"password"`
}

// TPCW is the mix and the size of that workload.
type TPCW struct {
	Mix      string `json:"mix"`
	Items    int    `json:"items"`
	Browsers int    `json:"browsers"`
}

// RUBiS is the mix and the size of that workload.
type RUBiS struct {
	Mix   string `json:"mix"`
	Users int    `json:"users"`
}
