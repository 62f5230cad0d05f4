// Package regress fits the regressors of Iorio's thesis (sections 3.4 and
// 4.3) to rows of features, which should span about 0 to 1. Of the project
// it imports only cause.
package regress

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"harness/internal/cause"
)

// Method names a regressor.
type Method string

// The methods.
const (
	Linear          Method = "linear"
	Polynomial      Method = "polynomial"
	SVR             Method = "svr"
	GaussianProcess Method = "gp"
)

// MaxPoints bounds a fit, whose time grows with the cube of its points.
const MaxPoints = 1000

var errSingular error = cause.New(cause.Singular, "the samples' covariance is singular")

// Point is an observation Y at the features X.
type Point struct {
	X []float64
	Y float64
}

// Estimate is a prediction, and the half-width of its 90% interval.
type Estimate struct {
	Value, Margin float64
}

// Model predicts at a row of features.
type Model func(x []float64) Estimate

// curve is a model with no interval of its own.
type curve func(x []float64) float64

// Fit needs two points, since one says nothing of the error.
func Fit(method Method, points []Point) (Model, error) {
	return fitStandardized(points, func(points []Point) (Model, error) {
		switch method {
		case Linear:
			return fitLinear(points)
		case Polynomial:
			return crossValidated(points, fitPolynomial)
		case SVR:
			return crossValidated(points, func(points []Point) (curve, error) { return fitSVR(points), nil })
		case GaussianProcess:
			return fitGaussian(points)
		default:
			return nil, fmt.Errorf("there is no method %q; use linear, polynomial, svr or gp", method)
		}
	})
}

// fitStandardized makes a fit independent of the metric's unit and of the points' order.
func fitStandardized(points []Point, fit func([]Point) (Model, error)) (Model, error) {
	if len(points) < 2 || len(points) > MaxPoints {
		return nil, cause.New(cause.MethodSize, "this method needs from 2 to %d samples, and has %d", MaxPoints, len(points))
	}
	standard, mean, deviation := standardize(points)
	model, err := fit(standard)
	if err != nil {
		return nil, err
	}
	return func(x []float64) Estimate {
		e := model(x)
		return Estimate{Value: mean + deviation*e.Value, Margin: deviation * e.Margin}
	}, nil
}

// standardize sorts the points, and gives Y a mean of 0 and a deviation of 1.
func standardize(points []Point) (standard []Point, mean, deviation float64) {
	standard = slices.SortedFunc(slices.Values(points), byValue)
	mean, deviation = stat.MeanStdDev(observations(standard), nil)
	if standard[0].Y == standard[len(standard)-1].Y {
		mean, deviation = standard[0].Y, 0
	}
	for i := range standard {
		standard[i].Y = (standard[i].Y - mean) / cmp.Or(deviation, 1)
	}
	return standard, mean, deviation
}

func observations(points []Point) []float64 {
	y := make([]float64, len(points))
	for i, p := range points {
		y[i] = p.Y
	}
	return y
}

// crossValidated gives a curve the interval of its errors on points held out:
// one at a time, or a tenth at a time beyond ten.
func crossValidated(points []Point, fit func([]Point) (curve, error)) (Model, error) {
	folds := min(len(points), 10)
	squares := 0.0
	for fold := range folds {
		var kept []Point
		for i, p := range points {
			if i%folds != fold {
				kept = append(kept, p)
			}
		}
		predict, err := fit(kept)
		if err != nil {
			return nil, err
		}
		for i := fold; i < len(points); i += folds {
			miss := predict(points[i].X) - points[i].Y
			squares += miss * miss
		}
	}
	margin := critical90(len(points)-1) * math.Sqrt(squares/float64(len(points)))
	predict, err := fit(points)
	return func(x []float64) Estimate { return Estimate{Value: predict(x), Margin: margin} }, err
}

// critical90 is Student's two-sided 90% point.
func critical90(freedom int) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: float64(freedom)}.Quantile(0.95)
}

// Thin returns at most limit of the points, evenly spread over their range of Y.
func Thin(points []Point, limit int) []Point {
	if len(points) <= limit {
		return points
	}
	sorted := slices.SortedFunc(slices.Values(points), byValue)
	kept := make([]Point, limit)
	for i := range kept {
		kept[i] = sorted[i*(len(sorted)-1)/(limit-1)]
	}
	return kept
}

func byValue(a, b Point) int { return cmp.Or(cmp.Compare(a.Y, b.Y), slices.Compare(a.X, b.X)) }
