// Package dataset is the vocabulary of measuring: parameters, their levels,
// spaces and samples. Of the project it imports only cause and quantity.
package dataset

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// MaxMagnitude keeps the sum of squares of any dataset finite.
const MaxMagnitude = 1e100

// Dataset is the samples of one environment, in the order first measured.
type Dataset struct {
	Name    string   `json:"name"`
	Params  []string `json:"params"`
	Metric  string   `json:"metric"`
	Samples []Sample `json:"samples"`
	// Saturated is the configurations that were seen not to keep up with their arrival rate. They have no sample.
	Saturated []Config `json:"saturated,omitempty"`
}

// Configs lists the sampled configurations, in order.
func (d Dataset) Configs() []Config {
	configs := make([]Config, len(d.Samples))
	for i, s := range d.Samples {
		configs[i] = s.Config
	}
	return configs
}

// Measured returns the dataset without its borrowed samples.
func (d Dataset) Measured() Dataset {
	d.Samples = slices.DeleteFunc(slices.Clone(d.Samples), func(s Sample) bool { return s.BorrowedFrom != nil })
	return d
}

// Sample is a configuration's accepted runs, summarised.
type Sample struct {
	Config Config  `json:"config"`
	Mean   float64 `json:"mean"`
	// StdErr is the standard error of Mean, or 0 where it is unknown.
	StdErr float64 `json:"std_err"`
	// Runs is 0 where a table gave an interval without a count.
	Runs int `json:"runs"`
	// Unsteady counts the runs among them whose window, which the user fixed, showed no steady rate.
	Unsteady int `json:"unsteady_runs,omitempty"`
	// Use is nil unless a campaign measured the sample under some limit on a rate.
	Use Use `json:"use,omitempty"`
	// BorrowedFrom is set where the value was not measured, but taken on a clue's word from that configuration.
	BorrowedFrom Config `json:"borrowed_from,omitempty"`
}

// Summarize makes a sample from at least one measurement.
func Summarize(config Config, values []float64) Sample {
	sample := Sample{Config: config, Mean: stat.Mean(values, nil), Runs: len(values)}
	if len(values) > 1 {
		sample.StdErr = stat.StdDev(values, nil) / math.Sqrt(float64(len(values)))
	}
	return sample
}

// CI95 is the half-width of the mean's 95% confidence interval.
func (s Sample) CI95() float64 { return s.StdErr * Critical95(s.Runs) }

// Critical95 is Student's two-sided 95% point, or the normal one where the
// number of runs is unknown.
func Critical95(runs int) float64 {
	if runs < 2 {
		return distuv.UnitNormal.Quantile(0.975)
	}
	return distuv.StudentsT{Sigma: 1, Nu: float64(runs - 1)}.Quantile(0.975)
}
