package regress

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// tube is ε, the error that costs nothing, in deviations of the samples.
	tube = 0.1
	// penalty is C, the cost of an error beyond the tube.
	penalty   = 1
	maxSweeps = 20_000
)

// fitSVR minimises ½(|w|² + b²) + C·Σ max(0, |w·x + b − y| − ε) by coordinate
// descent on the dual (Ho and Lin, JMLR 13, 2012). The features are standardised,
// or the penalty would flatten a slope that the points show over a short range.
func fitSVR(original []Point) curve {
	rescale := standardizer(original)
	points := make([]Point, len(original))
	for i, p := range original {
		points[i] = Point{X: rescale(p.X), Y: p.Y}
	}
	slopes, intercept := make([]float64, len(points[0].X)), 0.0
	duals := make([]float64, len(points))
	for range maxSweeps {
		largest := 0.0
		for i, p := range points {
			curvature := floats.Dot(p.X, p.X) + 1
			free := duals[i] - (floats.Dot(slopes, p.X)+intercept-p.Y)/curvature
			next := shrink(free, tube/curvature, penalty)
			step := next - duals[i]
			floats.AddScaled(slopes, step, p.X)
			duals[i], intercept, largest = next, intercept+step, max(largest, math.Abs(step))
		}
		if largest < 1e-9 {
			break
		}
	}
	return func(x []float64) float64 { return floats.Dot(slopes, rescale(x)) + intercept }
}

func standardizer(points []Point) func(x []float64) []float64 {
	means, deviations := make([]float64, len(points[0].X)), make([]float64, len(points[0].X))
	column := make([]float64, len(points))
	for j := range means {
		for i, p := range points {
			column[i] = p.X[j]
		}
		means[j], deviations[j] = stat.PopMeanStdDev(column, nil)
		if floats.Min(column) == floats.Max(column) {
			means[j], deviations[j] = column[0], 1
		}
	}
	return func(x []float64) []float64 {
		standard := floats.SubTo(make([]float64, len(x)), x, means)
		floats.Div(standard, deviations)
		return standard
	}
}

// shrink moves a dual variable towards 0 by the tube's share, and keeps it within its bound.
func shrink(dual, by, bound float64) float64 {
	return math.Copysign(min(max(math.Abs(dual)-by, 0), bound), dual)
}
