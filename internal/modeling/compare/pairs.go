package compare

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"harness/internal/dataset"
	"harness/internal/record"
)

// The interval is the confidence sequence of a t-test whose effect size has a normal prior (Lai, 1976; Wang and Ramdas, 2023).
const (
	// priorPairs is the prior's precision. At this value, a change as large as a pair's noise is found about as soon as it can be.
	priorPairs = 0.5
	// evidence is the likelihood ratio at which a value leaves the interval. Ville's inequality gives 20 for a
	// process that is watched without a break. Whole pairs overshoot, so by chance this one is passed under 5% of the time, within MaxPairs.
	evidence = 17
	// steadiest is the noise of one more pair that is assumed beside those measured, as a few may agree closely by luck.
	steadiest = 0.03
	// MinPairs is the fewest that give an interval, and MaxPairs the most that it is known to hold through.
	MinPairs, MaxPairs = 4, 10_000
)

// sequential estimates the mean of some changes, with an interval that holds however often it is looked at.
func sequential(changes []float64) change {
	mean, deviation := stat.MeanStdDev(changes, nil)
	deviation = math.Hypot(deviation, steadiest/math.Sqrt(float64(len(changes)-1)))
	return change{mean, func(among int) float64 {
		margin := sequentialMargin(len(changes), among)
		if math.IsInf(margin, 1) {
			return margin
		}
		return deviation * margin
	}}
}

// sequentialMargin is in deviations of a pair.
func sequentialMargin(pairs, among int) float64 {
	n := float64(pairs)
	k := priorPairs / (n + priorPairs)
	q := math.Pow(evidence*float64(among)/math.Sqrt(k), 2/n)
	if q*k >= 1 {
		return math.Inf(1)
	}
	return math.Sqrt((q - 1) / (1 - q*k) * (n - 1) / n)
}

// Rest is a configuration without one parameter.
func Rest(config dataset.Config, name string) dataset.Config {
	rest := maps.Clone(config)
	delete(rest, name)
	return rest
}

// Pairs compares each level of a parameter with its first, from runs that were made in rounds. Two runs of
// one round are a pair if they differ only in that parameter. A level that has no pair yet is left out.
func Pairs(of dataset.Dataset, rounds []dataset.Series, by dataset.Parameter, options Options) (all []Comparison, _ error) {
	byKey := map[string]dataset.Series{}
	for _, series := range rounds {
		byKey[series.Config.Key()] = series
	}
	for _, level := range by.Levels[1:] {
		c := Comparison{Options: options, Params: without(of.Params, by.Name)}
		var changes [][]float64
		for _, a := range rounds {
			if a.Config[by.Name] != by.Levels[0] {
				continue
			}
			other := maps.Clone(a.Config)
			other[by.Name] = level
			row, own, err := pairUp(of.Metric, a, byKey[other.Key()])
			if err != nil {
				return nil, err
			}
			if len(own) > 0 {
				row.Config = Rest(a.Config, by.Name)
				c.Rows, changes = append(c.Rows, row), append(changes, own)
			}
		}
		if len(changes) == 0 {
			continue
		}
		among, overall := len(by.Levels)-1, meanOfEachRound(changes)
		for i := range c.Rows {
			c.Rows[i].Contrast = sequential(changes[i]).contrast(options, among*len(c.Rows))
		}
		c.Finding = record.Finding{
			A: nameOf(by, by.Levels[0]), B: nameOf(by, level), Metric: of.Metric,
			Contrast: sequential(overall).contrast(options, among), Pairs: len(overall),
		}
		c.sortRows()
		all = append(all, c)
	}
	return all, nil
}

func without(names []string, unwanted string) []string {
	return slices.DeleteFunc(append([]string{}, names...), func(name string) bool { return name == unwanted })
}

// pairUp gives the change in each round that has both runs.
func pairUp(metric string, a, b dataset.Series) (row Row, changes []float64, _ error) {
	var firsts, seconds []float64
	for _, round := range slices.Sorted(maps.Keys(a.Values)) {
		first := a.Values[round]
		second, paired := b.Values[round]
		switch {
		case !paired:
			continue
		case first <= 0:
			return row, nil, notPositive(metric, first, a.Config)
		case second <= 0:
			return row, nil, notPositive(metric, second, b.Config)
		}
		firsts, seconds, changes = append(firsts, first), append(seconds, second), append(changes, math.Log(second/first))
	}
	return Row{A: stat.GeometricMean(firsts, nil), B: stat.GeometricMean(seconds, nil)}, changes, nil
}

// meanOfEachRound goes only as far as every configuration has pairs, so that each mean is of the same ones.
func meanOfEachRound(changes [][]float64) []float64 {
	shortest := slices.MinFunc(changes, func(a, b []float64) int { return len(a) - len(b) })
	means := make([]float64, len(shortest))
	for _, own := range changes {
		for round := range means {
			means[round] += own[round] / float64(len(changes))
		}
	}
	return means
}

func (c *Comparison) sortRows() {
	slices.SortFunc(c.Rows, func(a, b Row) int {
		for _, name := range c.Params {
			if order := a.Config[name].Compare(b.Config[name]); order != 0 {
				return order
			}
		}
		return 0
	})
}
