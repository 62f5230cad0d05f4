package report

import (
	"harness/internal/campaign"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/modeling"
	"harness/internal/modeling/auto"
	"harness/internal/modeling/ensemble"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/sampling"
	"harness/internal/modeling/template"
	"harness/internal/quantity"
	"harness/internal/sketch"
)

// Input is what a report is made from. Every configuration in it has the dataset's parameters.
type Input struct {
	// Dataset may hold borrowed samples.
	Dataset dataset.Dataset
	// Space is the configurations to show beside the sampled ones.
	Space  []dataset.Config
	Legacy []dataset.Dataset
	Model  Model
	Seed   uint64
	// Direction may be empty.
	Direction experiment.Direction
	// Pack divides a host. Where it is nil, the report makes an example of its own.
	Pack func(modeling.Problem, modeling.Surface) (packing.Packing, error)
	// Campaign is nil for a file or an imported dataset.
	Campaign *Campaign
	// Selection says which part of the data was taken, if not all.
	Selection string
	// Pooled names the campaign's parameters that were left out, so that a sample is a mean over their levels.
	Pooled   []string
	Warnings []string
	// Brief leaves out what takes many fits of the model.
	Brief bool
}

// Campaign is how a dataset was measured.
type Campaign struct {
	Status campaign.Status
	// Metric is the name that the runs give to the dataset's metric.
	Metric string
	Runs   []campaign.JudgedRun
	// Sketches has the traces of run 1 first.
	Sketches []sketch.Run
}

// Model fills in what was not measured.
type Model struct {
	Name    string
	Predict func(modeling.Problem) (modeling.Surface, error)
	// Estimate is nil for a model with no estimate of its own error. It returns nil while there are too few samples.
	Estimate func(p modeling.Problem, target quantity.Fraction) (*quantity.Fraction, error)
	// Regions is nil unless the model is an ensemble.
	Regions func(modeling.Problem) ([]ensemble.Region, error)
}

// DefaultModel is the one that campaigns sample by.
func DefaultModel() Model {
	return Model{Name: "auto", Predict: auto.Predict, Estimate: func(p modeling.Problem, _ quantity.Fraction) (*quantity.Fraction, error) {
		advice, err := sampling.Next(p, sampling.Request{Candidates: []dataset.Config{}})
		return advice.EstimatedError, err
	}}
}

// EnsembleModel is the one that ensemble campaigns sample by. Its estimate depends on the regions that the target settles.
func EnsembleModel(e ensemble.Ensemble) Model {
	return Model{Name: "ensemble", Predict: e.Predict, Regions: e.Regions, Estimate: func(p modeling.Problem, target quantity.Fraction) (*quantity.Fraction, error) {
		advice, err := e.Next(p, sampling.Request{TargetError: target})
		return advice.EstimatedError, err
	}}
}

// Read gathers a campaign as it stands.
func Read(manager *campaign.Manager, name string) (Input, error) {
	stored, err := manager.Dataset(name, "")
	if err != nil {
		return Input{}, err
	}
	in := Input{Dataset: stored.Dataset, Space: stored.Space, Legacy: stored.Legacy, Direction: stored.Direction, Model: DefaultModel()}
	c := &Campaign{Metric: stored.Dataset.Metric}
	if c.Status, err = manager.Status(name); err != nil {
		return in, err
	}
	if c.Status.Strategy == experiment.Ensemble {
		if in.Model, err = ensembleOf(stored); err != nil {
			return in, err
		}
	}
	_, runs, err := manager.Runs(name, false)
	if err != nil {
		return in, err
	}
	for run, err := range runs {
		if err != nil {
			return in, err
		}
		c.Runs = append(c.Runs, run)
	}
	in.Campaign, in.Seed = c, c.Status.Seed
	c.Sketches, err = manager.Sketches(name)
	return in, err
}

func ensembleOf(stored campaign.Stored) (Model, error) {
	file, err := template.Parse(stored.Templates)
	if err != nil {
		return Model{}, err
	}
	set, err := file.Bind(dataset.SpaceOf(stored.Dataset.Params, stored.Space), stored.Dataset.Metric)
	return EnsembleModel(ensemble.Ensemble{Templates: set.Templates}), err
}
