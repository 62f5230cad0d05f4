// Package cause names the errors and warnings whose remedy is a choice of the
// caller's. Code below the command line says only what is wrong, and package
// remedy adds which flag puts it right. It imports nothing of the project.
package cause

import "fmt"

// Error says what is wrong, without the remedy.
type Error struct {
	Kind Kind
	// Subject is what the remedy has to name, such as a column. Most kinds have none.
	Subject string
	text    string
}

// New formats the text as fmt.Sprintf does.
func New(kind Kind, format string, args ...any) Error {
	return Error{Kind: kind, text: fmt.Sprintf(format, args...)}
}

// About gives the error its subject.
func (e Error) About(subject string) Error {
	e.Subject = subject
	return e
}

func (e Error) Error() string { return e.text }

// Kind is shared by the errors that have the same remedy.
type Kind int

// The kinds, by the step that finds them.
const (
	// Reading a table.
	GuessedMetric Kind = iota
	UnclearMetric
	UnclearParameters
	MetricAmongParameters
	DoubtfulParameter
	UnsharedColumn
	AveragedColumn
	IgnoredColumns
	NoColumn
	BadLevel
	NoUnit
	BadSummary
	BadCount
	BadMeasurement
	AmbiguousNumber
	LargeTable
	NoMatchingRow

	// Matching legacy data to the target.
	ExtraLegacyParameter
	MissingLegacyParameter
	NoSharedLevel
	LargeSpace

	// Fitting a model.
	UnknownTechnique
	SmallEnsemble
	NothingToRefit
	StaleRefit
	MultitaskLegacy
	MultitaskSize
	MethodSize
	Singular
	ManyCategories
	InterpolatedLegacy
	MapWithoutLegacy
	UnknownMapParameter
	ZeroInRatio
	InfiniteValue
	NegativeValues
	ShortSeries
	UncheckedExtrapolation

	// Analysing and deciding.
	MissingCorners
	ManyCorners
	ConstantMetric
	RunCount
	Budgets
	UnsharedResource
	UncertainPacking
)
