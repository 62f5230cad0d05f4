// Package modeling is the vocabulary that its subpackages share. None of them
// does I/O, and of the project they import only each other and the leaves:
// cause, dataset, quantity, record, suggest and textfile.
package modeling

import "harness/internal/dataset"

// Problem is everything that a model may know. It holds no target value that
// has not been sampled.
type Problem struct {
	// Params names the parameters. Every configuration here has exactly these.
	Params []string
	// Space is the configurations that matter, sampled or not. Errors are
	// estimated over it, and only its members are predicted.
	Space []dataset.Config
	// Legacy may be empty, and each dataset may cover only part of Space.
	Legacy []dataset.Dataset
	// Samples are the target's, in the order measured.
	Samples []dataset.Sample
	Seed    uint64
}

// Prediction is a value with its 90% interval.
type Prediction struct {
	Value float64 `json:"predicted"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Surface is a fitted model's answer to a Problem.
type Surface struct {
	// Predictions has one entry for each configuration of the problem's Space.
	Predictions []Prediction
	// Denoised says that the prediction for a sampled configuration takes the noise out of its sample.
	Denoised bool
	// LegacyWeights has one entry for each legacy dataset where the model
	// weighs them: its share of the model's belief, from 0 to 1. What is left
	// of 1 went to direct modeling.
	LegacyWeights []float64
	// Warnings each say what to do, or have a cause.Error.
	Warnings []error
}
