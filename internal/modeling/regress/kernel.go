package regress

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

type kernel func(a, b []float64) float64

// matern52 is equation 4.17 of Rasmussen and Williams (2006).
func matern52(length float64) kernel {
	return func(a, b []float64) float64 {
		r := math.Sqrt(5) * floats.Distance(a, b, 2) / length
		return (1 + r + r*r/3) * math.Exp(-r)
	}
}

func (k kernel) column(points []Point, x []float64) []float64 {
	column := make([]float64, len(points))
	for i, p := range points {
		column[i] = k(p.X, x)
	}
	return column
}

func (k kernel) factor(points []Point, noise float64) (factor, error) {
	return newFactor(len(points), noise, func(i, j int) float64 { return k(points[i].X, points[j].X) })
}

// factor is the Cholesky factor L of a covariance K. For vectors that it has
// whitened, a·b is aᵀK⁻¹b of the originals.
type factor struct {
	upper  blas64.Triangular
	logDet float64
}

func newFactor(size int, noise float64, covariance func(i, j int) float64) (factor, error) {
	matrix := mat.NewSymDense(size, nil)
	for i := range size {
		matrix.SetSym(i, i, covariance(i, i)+noise)
		for j := range i {
			matrix.SetSym(i, j, covariance(i, j))
		}
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(matrix) {
		return factor{}, errSingular
	}
	var upper mat.TriDense
	cholesky.UTo(&upper)
	return factor{upper: upper.RawTriangular(), logDet: cholesky.LogDet()}, nil
}

// whiten overwrites v with L⁻¹v, and returns it.
func (f factor) whiten(v []float64) []float64 {
	blas64.Trsv(blas.Trans, f.upper, blas64.Vector{N: len(v), Inc: 1, Data: v})
	return v
}
