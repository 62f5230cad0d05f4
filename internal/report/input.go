package report

import (
	"harness/internal/campaign"
	"harness/internal/dataset"
	"harness/internal/modeling/sampling"
	"harness/internal/modeling/study"
	"harness/internal/sketch"
)

// Input is what a report is made from. Every configuration in it has the dataset's parameters.
type Input struct {
	study.Data
	Recipe study.Recipe
	// Host is the one to pack. Where it is nil, the report takes the recipe's, or else makes an example of its own.
	Host *sampling.Host
	// Direction may be empty.
	Direction dataset.Direction
	// Scattered says that the space was left out for being nearly all guesses. An estimated error would be of the samples' noise alone.
	Scattered bool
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

// Read gathers a campaign as it stands.
func Read(manager *campaign.Manager, name string) (Input, error) {
	stored, err := manager.Dataset(name, "")
	if err != nil {
		return Input{}, err
	}
	in := Input{Data: stored.Data(), Recipe: stored.Recipe, Direction: stored.Direction}
	c := &Campaign{Metric: stored.Dataset.Metric}
	if c.Status, err = manager.Status(name); err != nil {
		return in, err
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
	in.Campaign = c
	c.Sketches, err = manager.Sketches(name)
	return in, err
}
