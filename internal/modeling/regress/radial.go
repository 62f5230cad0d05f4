package regress

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// radialTube and radialPenalty are ε and C. A curved surface needs a closer fit than a plane can give.
	radialTube, radialPenalty = 0.02, 10
	// radialWidth is the kernel's deviation, as a share of the features' diagonal.
	radialWidth  = 0.4
	radialSweeps = 200
)

// RadialSVR is support vector regression with a Gaussian kernel, on at least one
// point. It descends on the dual as fitSVR does, with 1 added to the kernel for the intercept.
func RadialSVR(original []Point) func(x []float64) float64 {
	points, mean, deviation := standardize(original)
	spread := 2 * radialWidth * radialWidth * float64(max(len(points[0].X), 1))
	k := kernel(func(a, b []float64) float64 {
		distance := floats.Distance(a, b, 2)
		return 1 + math.Exp(-distance*distance/spread)
	})
	columns := make([][]float64, len(points))
	for i, p := range points {
		columns[i] = k.column(points, p.X)
	}
	duals, fitted := make([]float64, len(points)), make([]float64, len(points))
	for range radialSweeps {
		largest := 0.0
		for i, p := range points {
			curvature := columns[i][i]
			step := shrink(duals[i]-(fitted[i]-p.Y)/curvature, radialTube/curvature, radialPenalty) - duals[i]
			if step != 0 {
				floats.AddScaled(fitted, step, columns[i])
				duals[i], largest = duals[i]+step, max(largest, math.Abs(step))
			}
		}
		if largest < 1e-5 {
			break
		}
	}
	return func(x []float64) float64 { return mean + deviation*floats.Dot(duals, k.column(points, x)) }
}
