// Package compare says by how much one dataset differs from another, or one level of a parameter from
// another, and whether that is sure. Ratios are averaged as logarithms, so no configuration outweighs the rest by its size.
package compare

import (
	"fmt"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling/study"
	"harness/internal/quantity"
	"harness/internal/record"
)

// DefaultThreshold is the least change that matters, unless the user says.
const DefaultThreshold quantity.Fraction = 0.05

// Options say what makes a verdict.
type Options struct {
	Direction dataset.Direction `json:"direction"`
	Threshold quantity.Fraction `json:"threshold"`
}

// Side is a dataset, with the way to model it.
type Side struct {
	Data   study.Data
	Recipe study.Recipe
	Origin Origin
}

// Comparison is of B against A. Its own ratio is the geometric mean of its rows'.
type Comparison struct {
	record.Finding
	Options
	// Params names the parameters of the rows.
	Params []string `json:"params"`
	Rows   []Row    `json:"rows"`
}

// Row is one configuration. Its interval is its own, and its verdict allows for there being many rows.
type Row struct {
	Config dataset.Config `json:"config"`
	A      float64        `json:"a"`
	B      float64        `json:"b"`
	record.Contrast
	// Predicted says that a model gave one value or both.
	Predicted bool `json:"predicted,omitempty"`
}

// Count is how many rows have a verdict.
func (c Comparison) Count(verdict record.Verdict) (count int) {
	for _, row := range c.Rows {
		if row.Verdict == verdict {
			count++
		}
	}
	return count
}

// Result is the comparison of two datasets, or of a parameter's second level with its first.
type Result struct {
	Comparison
	// Further compares each later level with the first.
	Further     []Comparison `json:"further,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
	Warnings    []string     `json:"warnings,omitempty"`
}

// All has the result's own comparison first.
func (r Result) All() []Comparison { return append([]Comparison{r.Comparison}, r.Further...) }

func (r *Result) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
}

const driftCounts = "so any drift of a host counts as a difference, and the interval does not allow for it"

// Datasets compares b with a.
func Datasets(a, b Side, options Options) (Result, error) {
	first, second := a.Data.Target, b.Data.Target
	if dataset.Fold(first.Metric) != dataset.Fold(second.Metric) {
		return Result{}, fmt.Errorf("%s measures %q, and %s measures %q; choose a metric that both have", first.Name, first.Metric, second.Name, second.Metric)
	}
	views, fixed, err := align(a, b)
	if err != nil {
		return Result{}, err
	}
	result := Result{Differences: append(fixed, differences(a.Origin, b.Origin)...)}
	result.Comparison, result.Warnings, err = ofSamples(views[0], views[1], options, 1)
	result.warn("the two sides were not interleaved, " + driftCounts)
	return result, err
}

// Levels compares each level of a parameter with the first, in the order that the campaign lists them or else the data has them.
func Levels(of Side, by string, options Options) (Result, error) {
	data := of.Data.Target
	at := dataset.Index(data.Params, by)
	if at < 0 {
		return Result{}, fmt.Errorf("%s has no parameter %q, only %s", data.Name, by, dataset.List(data.Params))
	}
	p := measuredLevels(of.Data, data.Params[at])
	if len(p.Levels) < 2 {
		return Result{}, fmt.Errorf("%s has samples at fewer than two levels of %s, so there is nothing to compare", data.Name, p.Name)
	}
	var result Result
	var all []Comparison
	var err error
	if of.Origin.By == p.Name {
		all, err = Pairs(dataset.Dataset{Params: data.Params, Metric: data.Metric}, of.Origin.Rounds, p, options)
	} else {
		all, err = result.ofLevels(of, p, options)
	}
	if err != nil {
		return Result{}, err
	}
	if len(all) == 0 {
		return Result{}, fmt.Errorf("%s has no pair of accepted runs yet", data.Name)
	}
	result.Comparison, result.Further = all[0], all[1:]
	return result, nil
}

func (r *Result) ofLevels(of Side, p dataset.Parameter, options Options) (all []Comparison, _ error) {
	for _, level := range p.Levels[1:] {
		c, warnings, err := ofSamples(atLevel(of, p, p.Levels[0]), atLevel(of, p, level), options, len(p.Levels)-1)
		if err != nil {
			return nil, err
		}
		all = append(all, c)
		r.warn(warnings...)
	}
	switch {
	case of.Origin.Environment == nil:
		r.warn("the levels may not have been interleaved, " + driftCounts)
	case !of.Origin.Interleaved:
		r.warn("the levels were not interleaved, " + driftCounts)
	}
	return all, nil
}

func measuredLevels(data study.Data, name string) dataset.Parameter {
	var order []dataset.Value
	for _, p := range data.Levels {
		if p.Name == name {
			order = slices.Clone(p.Levels)
		}
	}
	measured := map[dataset.Value]bool{}
	for _, sample := range data.Target.Samples {
		order, measured[sample.Config[name]] = append(order, sample.Config[name]), true
	}
	p := dataset.Parameter{Name: name}
	for _, level := range order {
		if measured[level] {
			p.Levels, p.Typed = append(p.Levels, level), append(p.Typed, data.Levels.Spell(name, level))
		}
		delete(measured, level)
	}
	return p
}

func nameOf(p dataset.Parameter, level dataset.Value) string {
	return p.Name + "=" + dataset.Space{p}.Spell(p.Name, level)
}

func notPositive(metric string, value float64, config dataset.Config) error {
	where := ""
	if len(config) > 0 {
		where = " at " + config.String()
	}
	return fmt.Errorf("%s is %v%s, and a ratio needs values above 0; leave that out, or compare another metric", metric, value, where)
}
