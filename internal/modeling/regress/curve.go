package regress

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// settled is the relative gain under which a descent ends.
const settled = 1e-5

// Residuals writes a curve's miss at each point, given its coefficients.
type Residuals func(misses, coefficients []float64)

// cost is the sum of the squared misses at some points, or +Inf where that is not a number.
func (r Residuals) cost(misses, coefficients []float64) float64 {
	r(misses, coefficients)
	if cost := floats.Dot(misses, misses); !math.IsNaN(cost) {
		return cost
	}
	return math.Inf(1)
}

// Descend lowers the cost at some points from a start, in at most so many steps
// of Levenberg and Marquardt's method, with differences for derivatives.
func (r Residuals) Descend(points int, start []float64, steps int) (coefficients []float64, cost float64) {
	coefficients = slices.Clone(start)
	misses, trial := make([]float64, points), make([]float64, points)
	cost = r.cost(misses, coefficients)
	if len(start) == 0 || math.IsInf(cost, 1) {
		return coefficients, cost
	}
	slopes, sizes := mat.NewDense(len(start), points, nil), make([]float64, len(start))
	damping := 1e-3
	for range steps {
		for j, value := range coefficients {
			nudged, row := slices.Clone(coefficients), slopes.RawRowView(j)
			nudge := 1e-7 * max(math.Abs(value), 1e-3*math.Abs(start[j]), 1e-12)
			nudged[j] += nudge
			r(row, nudged)
			floats.Sub(row, misses)
			// Rows of length 1 free the step from the coefficients' units.
			if length := floats.Norm(row, 2); length > 0 && !math.IsInf(length, 1) {
				floats.Scale(1/length, row)
				sizes[j] = nudge / length
			} else {
				clear(row)
				sizes[j] = 0
			}
		}
		before := cost
		for ; damping < 1e8 && cost == before; damping *= 5 {
			next := dampedStep(slopes, misses, damping)
			floats.Mul(next, sizes)
			floats.SubTo(next, coefficients, next)
			if c := r.cost(trial, next); c < cost {
				coefficients, cost, misses, trial = next, c, trial, misses
			}
		}
		damping = max(damping/50, 1e-12)
		if before-cost <= settled*before {
			break
		}
	}
	return coefficients, cost
}

// dampedStep solves (JJᵀ + λI)·step = J·misses. It is zero if that has no solution.
func dampedStep(slopes *mat.Dense, misses []float64, damping float64) []float64 {
	count, _ := slopes.Dims()
	var normal mat.SymDense
	normal.SymOuterK(1, slopes)
	gradient, step := mat.NewVecDense(count, nil), mat.NewVecDense(count, nil)
	for j := range count {
		normal.SetSym(j, j, normal.At(j, j)+damping)
		gradient.SetVec(j, floats.Dot(slopes.RawRowView(j), misses))
	}
	var cholesky mat.Cholesky
	if cholesky.Factorize(&normal) {
		_ = cholesky.SolveVecTo(step, gradient) // A poorly conditioned step is judged by its cost, as any other.
	}
	return step.RawVector().Data
}
