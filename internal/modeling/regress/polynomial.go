package regress

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	degree = 4
	ridge  = 0.01
)

// fitPolynomial is ridge regression in its kernel form, which never lists the
// terms: 40 features have 135,751 of them.
func fitPolynomial(points []Point) (curve, error) {
	terms := kernel(func(a, b []float64) float64 { return math.Pow(1+floats.Dot(a, b)/float64(len(a)), degree) })
	covariance, err := terms.factor(points, ridge)
	if err != nil {
		return nil, err
	}
	y := covariance.whiten(observations(points))
	return func(x []float64) float64 { return floats.Dot(covariance.whiten(terms.column(points, x)), y) }, nil
}
