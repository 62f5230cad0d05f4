package regress

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// tube is ε, the error that costs nothing, in deviations of the samples.
	tube = 0.1
	// penalty is C, the cost of an error beyond the tube.
	penalty   = 10
	maxSweeps = 20_000
)

// fitSVR minimises ½(|w|² + b²) + C·Σ max(0, |w·x + b − y| − ε) by coordinate
// descent on the dual (Ho and Lin, JMLR 13, 2012).
func fitSVR(points []Point) curve {
	slopes, intercept := make([]float64, len(points[0].X)), 0.0
	duals := make([]float64, len(points))
	for range maxSweeps {
		largest := 0.0
		for i, p := range points {
			curvature := floats.Dot(p.X, p.X) + 1
			free := duals[i] - (floats.Dot(slopes, p.X)+intercept-p.Y)/curvature
			next := math.Copysign(min(max(math.Abs(free)-tube/curvature, 0), penalty), free)
			step := next - duals[i]
			floats.AddScaled(slopes, step, p.X)
			duals[i], intercept, largest = next, intercept+step, max(largest, math.Abs(step))
		}
		if largest < 1e-9 {
			break
		}
	}
	return func(x []float64) float64 { return floats.Dot(slopes, x) + intercept }
}
