package report

import (
	"harness/internal/dataset"
	"harness/internal/modeling/compare"
	"harness/internal/modeling/sampling"
	"harness/internal/modeling/study"
	"harness/internal/record"
	"harness/internal/results"
	"harness/internal/sketch"
)

// Input is what a report is made from. Every configuration in it has the dataset's parameters.
type Input struct {
	study.Data
	Recipe study.Recipe
	// Host is the one to pack. Where it is nil, the report takes the recipe's, or else makes an example of its own.
	Host *sampling.PackingGoal
	// Load is nil where there is no latency to draw against the arrival rate.
	Load *Load
	// Comparison is nil where none was asked for.
	Comparison *compare.Result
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
	Status Status
	// Metric is the name that the runs give to the dataset's metric.
	Metric string
	Runs   []results.JudgedRun
	// Sketches has the traces of run 1 first.
	Sketches []sketch.Run
}

// Status is what a report says of a campaign's state.
type Status struct {
	record.Campaign
	Warnings []string
	// Environment is nil for a campaign that has never started.
	Environment *record.Environment
}
