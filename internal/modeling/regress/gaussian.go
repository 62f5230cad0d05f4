package regress

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// tuningPoints is how many points the length scale and the noise are chosen on.
const tuningPoints = 120

// process is a Matérn 5/2 Gaussian process of mean 0, given some points.
type process struct {
	kernel kernel
	// noise is a share of amplitude, which is the prior variance.
	noise, amplitude float64
	points           []Point
	covariance       factor
	whitened         []float64
}

// newProcess takes the amplitude of greatest likelihood, yᵀK⁻¹y / n.
func newProcess(points []Point, k kernel, noise float64) (process, error) {
	covariance, err := k.factor(points, noise)
	if err != nil {
		return process{}, err
	}
	y := covariance.whiten(observations(points))
	return process{k, noise, floats.Dot(y, y) / float64(len(y)), points, covariance, y}, nil
}

// tuneProcess searches a grid for the greatest marginal likelihood. Unlike a
// descent, that cannot end somewhere else for a change in rounding.
func tuneProcess(points []Point) (process, error) {
	few := Thin(points, tuningPoints)
	diagonal := math.Sqrt(float64(len(points[0].X)))
	var best process
	leastCost := math.Inf(1)
	for _, length := range []float64{8, 4, 2, 1, 0.5, 0.25, 0.12, 0.06} {
		for _, noise := range []float64{1, 0.1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6} {
			p, err := newProcess(few, matern52(length*diagonal), noise)
			if err != nil {
				return process{}, err
			}
			// The margin lets the smoother of two equal fits win.
			if cost := float64(len(few))*math.Log(p.amplitude) + p.covariance.logDet; cost < leastCost-1e-6 {
				best, leastCost = p, cost
			}
		}
	}
	return newProcess(points, best.kernel, best.noise)
}

// at returns the posterior mean, and the whitened covariance with the points.
func (p process) at(x []float64) (mean float64, explained []float64) {
	explained = p.covariance.whiten(p.kernel.column(p.points, x))
	return floats.Dot(explained, p.whitened), explained
}

func (p process) model() Model {
	critical := critical90(len(p.points) - 1)
	return func(x []float64) Estimate {
		mean, explained := p.at(x)
		return Estimate{Value: mean, Margin: critical * math.Sqrt(p.amplitude*max(1+p.noise-floats.Dot(explained, explained), 0))}
	}
}

func fitGaussian(points []Point) (Model, error) {
	p, err := tuneProcess(points)
	if err != nil {
		return nil, err
	}
	return p.model(), nil
}
