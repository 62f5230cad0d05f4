// Package template reads an analyst's templates and clues, in the language of
// the Ensemble paper (sections 3.2 and 3.3), and binds them to a space. Of the
// project it imports only dataset, quantity, suggest and textfile.
package template

import (
	"errors"
	"fmt"
	"io"

	"harness/internal/dataset"
	"harness/internal/quantity"
	"harness/internal/textfile"
)

// Limits on a text. MaxTokens counts the names, numbers and signs between a pair of braces.
const (
	MaxSize         = 64 * quantity.KiB
	MaxDefinitions  = 50
	MaxDepth        = 20
	MaxTokens       = 500
	MaxCoefficients = 12
)

var errTooLarge = fmt.Errorf("the text is above the limit of %v; keep only the templates and clues that this space needs", MaxSize)

// Set is templates and clues that are bound to a space.
type Set struct {
	Templates []Template
	Clues     []Clue
}

// Relation names a family of functions.
type Relation string

// The relations that a template may name. Any other name needs a formula.
const (
	InverseExponential Relation = "Inverse_Exponential"
	Inverse            Relation = "Inverse"
	Exponential        Relation = "Exponential"
	Linear             Relation = "Linear"
	Average            Relation = "Average"
	MemoryLatency      Relation = "Mem_Latency_Pred"
	SVM                Relation = "SVM"
)

func relations() []string {
	return []string{string(InverseExponential), string(Inverse), string(Exponential), string(Linear), string(Average), string(MemoryLatency), string(SVM)}
}

// Template is a relation between parameters and the metric, with where it is believed to hold.
type Template struct {
	Name string
	// Relation is empty where there is a Formula.
	Relation Relation
	Formula  *Formula
	// Inputs are the relation's parameters, in order. A relation with none takes all that suit it.
	Inputs []string
	// Context is nil where it is the whole space.
	Context func(dataset.Config) bool
	// Sensitive lists the parameters at each of whose levels the coefficients may differ.
	Sensitive []string
}

// Formula is a relation with free coefficients.
type Formula struct {
	Coefficients []string
	// At takes the levels of the template's Inputs, and a value for each coefficient.
	At func(inputs, coefficients []float64) float64
}

// Action is what a clue does to the configurations that meet its condition.
type Action string

// The actions that a clue may name.
const (
	Prune            Action = "Prune"
	CacheEquivalence Action = "Cache_Equivalence"
)

// Clue is an analyst's word on what need not be measured.
type Clue struct {
	Name      string
	Action    Action
	Condition func(dataset.Config) bool
	// Params lists the parameters that the clue names. For CacheEquivalence, the first two are the caches.
	Params []string
	// Threshold is by how much one cache must exceed the other to make that one irrelevant.
	Threshold float64
}

// Read returns a file's text.
func Read(r io.Reader) (string, error) {
	text, err := textfile.Read(r, MaxSize)
	if errors.Is(err, textfile.ErrTooLarge) {
		return "", errTooLarge
	}
	return text, err
}
