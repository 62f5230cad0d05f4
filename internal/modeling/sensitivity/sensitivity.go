// Package sensitivity ranks parameters by a 2^k factorial analysis (Iorio's
// thesis, section 4.7.2). Of the project it imports only dataset.
package sensitivity

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"harness/internal/dataset"
)

// Effect is what one parameter does to the metric over the corners of the space.
type Effect struct {
	Parameter string
	// Low and High are a number's extreme levels, or the categories with the
	// least and the greatest mean.
	Low, High dataset.Value
	// Change is the mean at High less the mean at Low.
	Change float64
	// Alone is the share of the corners' variance that the parameter explains
	// by itself, from 0 to 1. Total adds every interaction that it is part of.
	Alone, Total float64
}

// Analyze returns the effects of the parameters that vary, the largest Total
// first. Categories have no extremes, so each of them makes corners.
func Analyze(data dataset.Dataset) ([]Effect, error) {
	corners := dataset.SpaceOf(data.Params, data.Configs())
	for i, p := range corners {
		if len(p.Levels) > 2 && !p.Categorical() {
			corners[i].Levels = []dataset.Value{p.Levels[0], p.Levels[len(p.Levels)-1]}
		}
	}
	values, err := valuesAt(corners, data)
	if err != nil {
		return nil, err
	}
	if floats.Min(values) == floats.Max(values) {
		return nil, fmt.Errorf("%q is the same at every corner of %s, so no parameter has an effect there; check --metric", data.Metric, data.Name)
	}
	var effects []Effect
	stride := len(values)
	for _, p := range corners {
		if stride /= len(p.Levels); len(p.Levels) > 1 {
			effects = append(effects, effectOf(p, values, stride))
		}
	}
	slices.SortFunc(effects, func(a, b Effect) int {
		// Shares that differ only by rounding are ties.
		return cmp.Or(cmp.Compare(math.Round(b.Total*1e9), math.Round(a.Total*1e9)), cmp.Compare(a.Parameter, b.Parameter))
	})
	return effects, nil
}

func valuesAt(corners dataset.Space, data dataset.Dataset) ([]float64, error) {
	switch size := corners.Size(); {
	case size < 2:
		return nil, fmt.Errorf("no parameter of %s varies; measure at least two levels of one", data.Name)
	case size > dataset.MaxConfigurations:
		return nil, fmt.Errorf("%s has more than the limit of %d corners; choose fewer parameters with --params", data.Name, dataset.MaxConfigurations)
	}
	means := make(map[string]float64, len(data.Samples))
	for _, sample := range data.Samples {
		means[sample.Config.Key()] = sample.Mean
	}
	var values []float64
	var missing []dataset.Config
	for _, corner := range corners.Configs() {
		mean, found := means[corner.Key()]
		if values = append(values, mean); !found {
			missing = append(missing, corner)
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("%s lacks %d of its %d corners, such as %v; measure them, choose fewer parameters with --params, or analyse the output of `predict --format csv`",
			data.Name, len(missing), len(values), missing[0])
	}
	return values, nil
}

// effectOf takes values in grid order, where the parameter's level changes every stride.
func effectOf(p dataset.Parameter, values []float64, stride int) Effect {
	count := len(p.Levels)
	means, line := make([]float64, count), make([]float64, count)
	lines := float64(len(values) / count)
	within := 0.0
	for start := range values {
		if start/stride%count != 0 {
			continue
		}
		for level := range line {
			line[level] = values[start+level*stride]
		}
		floats.AddScaled(means, 1/lines, line)
		within += stat.PopVariance(line, nil) / lines
	}
	low, high := 0, count-1
	if p.Categorical() && floats.Min(means) < floats.Max(means) {
		low, high = floats.MinIdx(means), floats.MaxIdx(means)
	}
	variance := stat.PopVariance(values, nil)
	return Effect{
		Parameter: p.Name, Low: p.Levels[low], High: p.Levels[high], Change: means[high] - means[low],
		Alone: stat.PopVariance(means, nil) / variance, Total: within / variance,
	}
}
