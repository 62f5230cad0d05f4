package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/record"
)

// ofSamples compares two views wherever both can speak, as one of so many comparisons.
func ofSamples(a, b view, options Options, among int) (c Comparison, warnings []string, err error) {
	own := a.part(a.configs())
	all := dataset.Union(own, dataset.SpaceOf(a.params, own).Conform(b.part(b.configs())))
	configs := b.reach(a.reach(all))
	firsts, firstErr := a.values(configs)
	seconds, secondErr := b.values(configs)
	if err := cmp.Or(firstErr, secondErr); err != nil {
		return c, nil, err
	}
	c = Comparison{Finding: record.Finding{A: a.name, B: b.name, Metric: a.Data.Target.Metric}, Options: options, Params: append([]string{}, a.params...)}
	noise := poolNoise(slices.Concat(firsts, seconds))
	var errors []uncertainty
	var changes []float64
	predicted := 0
	for i, config := range configs {
		first, second := firsts[i], seconds[i]
		if first.basis == modeling.Unknown || second.basis == modeling.Unknown {
			continue
		}
		if least := min(first.number(), second.number()); least <= 0 {
			return c, nil, notPositive(c.Metric, least, config)
		}
		row := Row{Config: config, A: first.number(), B: second.number(), Predicted: first.basis == modeling.Predicted || second.basis == modeling.Predicted}
		if row.Predicted {
			predicted++
		}
		c.Rows, changes = append(c.Rows, row), append(changes, math.Log(row.B/row.A))
		errors = append(errors, noise.of(first).plus(noise.of(second)))
	}
	if len(c.Rows) == 0 {
		return c, nil, fmt.Errorf("%s and %s share no configuration, and neither's levels lie between the other's", a.name, b.name)
	}
	var total uncertainty
	for i, u := range errors {
		c.Rows[i].Contrast, total = change{changes[i], u.marginOfMean(1)}.contrast(options, among*len(c.Rows)), total.plus(u)
	}
	if total.unknown {
		total = total.fromScatter(changes)
		warnings = append(warnings, "no sample has repeated runs or an interval, so the noise is unknown; only the rows' scatter can give an interval, and only to their mean")
	}
	c.Contrast = change{stat.Mean(changes, nil), total.marginOfMean(len(changes))}.contrast(options, among)
	c.sortRows()
	if predicted > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of %d configurations were not measured on both sides, so models gave their values, and widen the interval", predicted, len(c.Rows)))
	}
	if left := dataset.Without(all, c.configs()); len(left) > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of %d configurations are left out, as they failed, saturated or lie beyond the levels of one side, such as %v", len(left), len(all), left[0]))
	}
	return c, warnings, nil
}

func (c Comparison) configs() (configs []dataset.Config) {
	for _, row := range c.Rows {
		configs = append(configs, row.Config)
	}
	return configs
}

// An uncertainty is that of a sum of logarithms.
type uncertainty struct {
	// variance is from noise, and squares is the sum of each part's square over its degrees of freedom.
	variance, squares float64
	// lent is the part of the variance that single runs take from the pooled noise, which has lentFreedom.
	lent, lentFreedom float64
	// guessed is a deviation from models. Their errors are taken to agree, so these add up without squaring.
	guessed float64
	// unknown says that some run's noise is.
	unknown bool
}

func (u uncertainty) plus(v uncertainty) uncertainty {
	return uncertainty{
		variance: u.variance + v.variance, squares: u.squares + v.squares, lent: u.lent + v.lent,
		lentFreedom: max(u.lentFreedom, v.lentFreedom), guessed: u.guessed + v.guessed, unknown: u.unknown || v.unknown,
	}
}

// fromScatter takes all the differences between some changes for noise, which errs on the wide side.
func (u uncertainty) fromScatter(changes []float64) uncertainty {
	n := float64(len(changes))
	if n < 2 {
		return u
	}
	variance := n * stat.Variance(changes, nil)
	return uncertainty{variance: variance, squares: variance * variance / (n - 1), guessed: u.guessed}
}

// marginOfMean is for the sum divided by a count. It has Welch and Satterthwaite's degrees of freedom, and Bonferroni's correction.
func (u uncertainty) marginOfMean(count int) func(among int) float64 {
	if u.unknown {
		return noMargin
	}
	squares := u.squares
	if u.lent > 0 {
		squares += u.lent * u.lent / u.lentFreedom
	}
	return func(among int) float64 {
		upper := 1 - falseRate/2/float64(among)
		normal := distuv.UnitNormal.Quantile(upper)
		critical := normal
		if squares > 0 {
			critical = distuv.StudentsT{Sigma: 1, Nu: u.variance * u.variance / squares}.Quantile(upper)
		}
		return math.Hypot(critical*math.Sqrt(u.variance), normal*u.guessed) / float64(count)
	}
}

// pooledNoise is the relative variance of a single run, as the repeated samples show it.
type pooledNoise struct{ variance, freedom float64 }

func relativeVariance(s dataset.Sample) float64 { return (s.StdErr / s.Mean) * (s.StdErr / s.Mean) }

func poolNoise(values []value) (p pooledNoise) {
	for _, v := range values {
		if runs := float64(v.sample.Runs); runs > 1 && v.sample.Mean > 0 {
			p.variance, p.freedom = p.variance+(runs-1)*runs*relativeVariance(v.sample), p.freedom+runs-1
		}
	}
	p.variance /= max(1, p.freedom)
	return p
}

func (p pooledNoise) of(v value) uncertainty {
	if v.basis == modeling.Predicted {
		// A prediction's interval is of 90%.
		return uncertainty{guessed: (v.prediction.High - v.prediction.Low) / v.prediction.Value / (2 * distuv.UnitNormal.Quantile(0.95))}
	}
	switch variance := relativeVariance(v.sample); {
	case v.sample.Runs > 1:
		return uncertainty{variance: variance, squares: variance * variance / float64(v.sample.Runs-1)}
	case variance > 0:
		return uncertainty{variance: variance}
	}
	return uncertainty{variance: p.variance, lent: p.variance, lentFreedom: p.freedom, unknown: p.freedom == 0}
}
