// Package sensitivity ranks parameters by a 2^k factorial analysis (Iorio's
// thesis, section 4.7.2). Of the project it imports only cause and dataset.
package sensitivity

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"harness/internal/cause"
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
	// CI95 is the half-width of Change's 95% confidence interval, from the samples' own spread. It is NaN if one has none.
	CI95 float64
	// Alone is the share of the corners' variance that the parameter explains
	// by itself, from 0 to 1. Total adds every interaction that it is part of.
	Alone, Total float64
}

// Analysis is the effects of the parameters that vary, the largest Total first.
type Analysis struct {
	Effects []Effect
	// Missing is the corners that have no value, out of Corners.
	Missing []dataset.Config
	Corners int
}

// Analyze compares corners that differ in one parameter alone, and leaves out each
// comparison that lacks a corner. Categories have no extremes, so each of them makes corners.
func Analyze(data dataset.Dataset) (Analysis, error) {
	corners := dataset.SpaceOf(data.Params, data.Configs())
	for i, p := range corners {
		if len(p.Levels) > 2 && !p.Categorical() {
			corners[i].Levels = []dataset.Value{p.Levels[0], p.Levels[len(p.Levels)-1]}
		}
	}
	samples, missing, err := samplesAt(corners, data)
	if err != nil {
		return Analysis{}, err
	}
	a := Analysis{Missing: missing, Corners: len(samples)}
	stride := len(samples)
	for _, p := range corners {
		stride /= len(p.Levels)
		if len(p.Levels) < 2 {
			continue
		}
		lines := wholeLines(samples, len(p.Levels), stride)
		if len(lines) == 0 {
			return Analysis{}, cause.New(cause.MissingCorners, "%s lacks %d of its %d corners, such as %v, which leaves none to compare %s by",
				data.Name, len(missing), len(samples), missing[0], p.Name)
		}
		a.Effects = append(a.Effects, effectOf(p, lines))
	}
	var values []float64
	for _, sample := range samples {
		if sample != nil {
			values = append(values, sample.Mean)
		}
	}
	if floats.Min(values) == floats.Max(values) {
		return Analysis{}, cause.New(cause.ConstantMetric, "%q is the same at every corner of %s, so no parameter has an effect there", data.Metric, data.Name)
	}
	a.rank(stat.PopVariance(values, nil))
	return a, nil
}

// rank turns the effects' variances into shares, and orders them.
func (a Analysis) rank(variance float64) {
	// With corners missing, the lines that are left can vary more than all the corners do.
	for _, e := range a.Effects {
		variance = max(variance, e.Total)
	}
	for i := range a.Effects {
		a.Effects[i].Alone /= variance
		a.Effects[i].Total /= variance
	}
	slices.SortFunc(a.Effects, func(a, b Effect) int {
		// Shares that differ only by rounding are ties.
		return cmp.Or(cmp.Compare(math.Round(b.Total*1e9), math.Round(a.Total*1e9)), cmp.Compare(a.Parameter, b.Parameter))
	})
}

// samplesAt is in grid order, with nil for each missing corner.
func samplesAt(corners dataset.Space, data dataset.Dataset) (samples []*dataset.Sample, missing []dataset.Config, _ error) {
	switch size := corners.Size(); {
	case size < 2:
		return nil, nil, fmt.Errorf("no parameter of %s varies; measure at least two levels of one", data.Name)
	case size > dataset.MaxConfigurations:
		return nil, nil, cause.New(cause.ManyCorners, "%s has more than the limit of %d corners", data.Name, dataset.MaxConfigurations)
	}
	byKey := make(map[string]*dataset.Sample, len(data.Samples))
	for i, sample := range data.Samples {
		byKey[sample.Config.Key()] = &data.Samples[i]
	}
	for _, corner := range corners.Configs() {
		sample := byKey[corner.Key()]
		samples = append(samples, sample)
		if sample == nil {
			missing = append(missing, corner)
		}
	}
	return samples, missing, nil
}

// A line has a corner's sample for each level of one parameter, with the others held.
type line []*dataset.Sample

// wholeLines takes samples in grid order, where the parameter's level changes every stride.
func wholeLines(samples []*dataset.Sample, levels, stride int) (lines []line) {
	for start := range samples {
		if start/stride%levels != 0 {
			continue
		}
		l := make(line, levels)
		for level := range l {
			l[level] = samples[start+level*stride]
		}
		if !slices.Contains(l, nil) {
			lines = append(lines, l)
		}
	}
	return lines
}

// effectOf leaves Alone and Total as variances.
func effectOf(p dataset.Parameter, lines []line) Effect {
	count := len(p.Levels)
	means, values := make([]float64, count), make([]float64, count)
	within := 0.0
	for _, l := range lines {
		for level, sample := range l {
			values[level] = sample.Mean
		}
		floats.AddScaled(means, 1/float64(len(lines)), values)
		within += stat.PopVariance(values, nil) / float64(len(lines))
	}
	low, high := 0, count-1
	if p.Categorical() && floats.Min(means) < floats.Max(means) {
		low, high = floats.MinIdx(means), floats.MaxIdx(means)
	}
	return Effect{
		Parameter: p.Name, Low: p.Levels[low], High: p.Levels[high], Change: means[high] - means[low], CI95: halfWidth(lines, low, high),
		Alone: stat.PopVariance(means, nil), Total: within,
	}
}

// halfWidth is for the mean difference between two levels, with Welch and Satterthwaite's degrees of freedom.
func halfWidth(lines []line, low, high int) float64 {
	// doubt sums the squared variances over their degrees of freedom. A sample that does not count its runs is taken as normal.
	var variance, doubt float64
	for _, l := range lines {
		for _, sample := range []*dataset.Sample{l[low], l[high]} {
			if sample.StdErr == 0 && sample.Runs < 2 {
				return math.NaN()
			}
			own := sample.StdErr * sample.StdErr
			variance += own
			if sample.Runs > 1 {
				doubt += own * own / float64(sample.Runs-1)
			}
		}
	}
	// Two categories are picked from all pairs for being furthest apart, so the pairs share the 5% (Bonferroni).
	levels := float64(len(lines[0]))
	upper := 1 - 0.025/(levels*(levels-1)/2)
	critical := distuv.UnitNormal.Quantile(upper)
	// Beyond this many degrees of freedom, Student's distribution is the normal one to five figures.
	const normal = 1e6
	if freedom := variance * variance / doubt; freedom < normal {
		critical = distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(upper)
	}
	return critical * math.Sqrt(variance) / float64(len(lines))
}
