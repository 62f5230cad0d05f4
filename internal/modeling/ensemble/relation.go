package ensemble

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"harness/internal/dataset"
	"harness/internal/modeling/regress"
	"harness/internal/modeling/template"
)

// relation is a family of curves over features of a configuration.
type relation struct {
	features features
	// freedom counts the coefficients, and least is the fewest points to fit them on.
	freedom, least int
	// fit returns nil where the points do not determine a curve.
	fit func([]regress.Point) *curve
}

// curve is a fitted relation.
type curve struct {
	at func(x []float64) float64
	// terms shows the coefficients, and is empty for a black box.
	terms string
}

// blackBoxFreedom is the number of coefficients that a black box counts as.
const blackBoxFreedom = 4

// newRelation returns nil for a template with neither a relation nor a formula.
func newRelation(t template.Template, space dataset.Space, s scale) *relation {
	if t.Formula != nil {
		count := len(t.Formula.Coefficients)
		return &relation{levelsOf(space, t.Inputs), count, count + min(count, 1), func(points []regress.Point) *curve { return fitFormula(t.Formula, points, s) }}
	}
	x := levelsOf(space, t.Inputs)
	switch t.Relation {
	case template.Average:
		return &relation{nil, 1, 1, fitAverage}
	case template.Inverse:
		return withoutZeros(relation{x, 1, 2, fitInverse})
	case template.InverseExponential:
		x = x.logarithmic(1)
		return withoutZeros(relation{x, len(x) + 1, len(x) + 2, func(points []regress.Point) *curve { return fitExponential(x, points) }})
	case template.Exponential:
		return withoutZeros(relation{x, len(x) + 1, len(x) + 2, func(points []regress.Point) *curve { return fitExponential(x, points) }})
	case template.Linear:
		return &relation{x, len(x) + 1, len(x) + 2, func(points []regress.Point) *curve { return fitLinear(x, points, s) }}
	case template.MemoryLatency:
		return withoutZeros(relation{x, len(x) + 2, len(x) + 3, fitMemoryLatency})
	case template.SVM:
		return &relation{x.logarithmic(wideSpan).normalized(), blackBoxFreedom, 2, func(points []regress.Point) *curve { return fitSVM(points, s) }}
	}
	return nil
}

// withoutZeros is for a relation that is fitted to logarithms. A zero is left out of its fit, and still counts against it.
func withoutZeros(r relation) *relation {
	fit := r.fit
	r.fit = func(points []regress.Point) *curve {
		if points = slices.DeleteFunc(slices.Clone(points), func(p regress.Point) bool { return p.Y == 0 }); len(points) < r.least {
			return nil
		}
		return fit(points)
	}
	return &r
}

func describe(names []string, values ...float64) string {
	terms := make([]string, len(names))
	for i, name := range names {
		terms[i] = name + "=" + strconv.FormatFloat(values[i], 'g', 4, 64)
	}
	return strings.Join(terms, " ")
}

func fitAverage(points []regress.Point) *curve {
	mean := 0.0
	for _, p := range points {
		mean += p.Y / float64(len(points))
	}
	return &curve{func([]float64) float64 { return mean }, describe([]string{"mean"}, mean)}
}

// trend is the covariance of the logarithms of the metric and of one feature,
// which is NaN or infinite unless both are above zero.
func trend(points []regress.Point, feature int) (covariance float64, x, y []float64) {
	for _, p := range points {
		x, y = append(x, math.Log(p.X[feature])), append(y, math.Log(p.Y))
	}
	return stat.Covariance(x, y, nil), x, y
}

// fitInverse is equations 1 and 2 of the paper: a time is α/x, and so a rate is α·x.
func fitInverse(points []regress.Point) *curve {
	covariance, x, y := trend(points, 0)
	if !finite(covariance) || floats.Min(x) == floats.Max(x) {
		return nil
	}
	beta := -math.Copysign(1, covariance)
	alpha := math.Exp(stat.Mean(y, nil) + beta*stat.Mean(x, nil))
	return &curve{func(x []float64) float64 { return alpha / math.Pow(x[0], beta) }, describe([]string{"alpha", "beta"}, alpha, beta)}
}

// fitExponential is α/exp(Σβx). Over logarithms, that is equation 5 of the paper: α/x^β.
func fitExponential(x features, points []regress.Point) *curve {
	logs := slices.Clone(points)
	for i := range logs {
		logs[i].Y = -math.Log(logs[i].Y)
	}
	level, slopes, ok := plane(logs, slices.Repeat([]float64{1}, len(points)))
	if !ok {
		return nil
	}
	return &curve{
		func(x []float64) float64 { return math.Exp(-level - floats.Dot(slopes, x)) },
		describe(x.terms("alpha", "beta"), slices.Concat([]float64{math.Exp(-level)}, slopes)...),
	}
}

// fitLinear weighs the points so that it is their relative errors that are least.
func fitLinear(x features, points []regress.Point, s scale) *curve {
	weights := make([]float64, len(points))
	for i, p := range points {
		weights[i] = s.floor / s.size(p.Y)
	}
	level, slopes, ok := plane(points, weights)
	if !ok {
		return nil
	}
	return &curve{
		func(x []float64) float64 { return level + floats.Dot(slopes, x) },
		describe(x.terms("intercept", "slope"), slices.Concat([]float64{level}, slopes)...),
	}
}

// plane is least squares with each miss times its weight. A feature that the points do not vary gets no slope.
func plane(points []regress.Point, weights []float64) (level float64, slopes []float64, ok bool) {
	count := len(points[0].X)
	squares := floats.MulTo(make([]float64, len(weights)), weights, weights)
	// The last column is the metric.
	table := mat.NewDense(len(points), count+1, nil)
	for i, p := range points {
		table.SetRow(i, append(slices.Clip(p.X), p.Y))
	}
	means, spans := make([]float64, count+1), make([]float64, count+1)
	for j := range means {
		column := mat.Col(nil, j, table)
		means[j], spans[j] = stat.Mean(column, squares), floats.Max(column)-floats.Min(column)
		if !finite(means[j]) {
			return 0, nil, false
		}
		for i, value := range column {
			table.Set(i, j, weights[i]*(value-means[j])/cmp.Or(spans[j], math.Inf(1)))
		}
	}
	slopes = make([]float64, count)
	var svd mat.SVD
	if count > 0 && svd.Factorize(table.Slice(0, len(points), 0, count), mat.SVDThin) && svd.Rank(1e-8) > 0 {
		svd.SolveVecTo(mat.NewVecDense(count, slopes), table.ColView(count), svd.Rank(1e-8))
	}
	for j := range slopes {
		slopes[j] *= spans[count] / cmp.Or(spans[j], math.Inf(1))
	}
	return means[count] - floats.Dot(slopes, means[:count]), slopes, true
}

func fitSVM(points []regress.Point, s scale) *curve {
	const maxPoints = 500
	scaled := slices.Clone(regress.Thin(points, maxPoints))
	for i := range scaled {
		scaled[i].Y = s.forward(scaled[i].Y)
	}
	at := regress.RadialSVR(scaled)
	return &curve{at: func(x []float64) float64 { return s.back(at(x)) }}
}
