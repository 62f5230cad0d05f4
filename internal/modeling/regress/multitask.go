package regress

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"harness/internal/cause"
)

const (
	// legacyPoints is how many points of the legacy task are used.
	legacyPoints = 400
	// offsetVariance leaves the target's level all but free.
	offsetVariance = 100
	// leastNoise keeps a very smooth legacy task from making the target's points exact.
	leastNoise = 1e-4
	// maxTargetPoints bounds the memory of a covariance for each coupling.
	maxTargetPoints = 400
)

// FitMultitask is the two-task Gaussian process of Bonilla, Chai and Williams
// (2008). The tasks share a Matérn 5/2 kernel, tuned on the legacy task. A few
// points cannot fix the tasks' correlation or the target's scale, so the
// prediction is averaged over a grid of both by marginal likelihood.
func FitMultitask(legacy, target []Point) (Model, error) {
	if len(legacy) < 2 || len(target) > maxTargetPoints {
		return nil, cause.New(cause.MultitaskSize, "the multi-task model needs at least 2 legacy samples and at most 400 of the target")
	}
	standard, _, _ := standardize(Thin(legacy, legacyPoints))
	known, err := tuneProcess(standard)
	if err != nil {
		return nil, err
	}
	if known.amplitude == 0 {
		return Fit(GaussianProcess, target)
	}
	return fitStandardized(target, func(target []Point) (Model, error) {
		t := newTasks(known, target)
		var couplings []coupling
		for _, correlation := range []float64{-0.999, -0.99, -0.9, -0.5, 0, 0.5, 0.9, 0.99, 0.999} {
			for step := -4; step <= 6; step++ {
				c, err := t.couple(correlation, math.Exp2(float64(step)/2))
				if err != nil {
					return nil, err
				}
				couplings = append(couplings, c)
			}
		}
		return t.average(couplings), nil
	})
}

// tasks is the legacy task's posterior at the target's points.
type tasks struct {
	known     process
	target    []Point
	noise     float64
	means     []float64
	explained [][]float64
	// prior and overlap are the kernel between the target's points, and the
	// part of it that the legacy points explain.
	prior, overlap [][]float64
}

func newTasks(known process, target []Point) tasks {
	t := tasks{known: known, target: target, noise: max(known.noise, leastNoise)}
	for _, p := range target {
		mean, explained := known.at(p.X)
		t.means, t.explained = append(t.means, mean), append(t.explained, explained)
	}
	for i, p := range target {
		t.prior, t.overlap = append(t.prior, known.kernel.column(target, p.X)), append(t.overlap, t.overlapWith(t.explained[i]))
	}
	return t
}

func (t tasks) overlapWith(explained []float64) []float64 {
	overlap := make([]float64, len(t.target))
	for i := range overlap {
		overlap[i] = floats.Dot(t.explained[i], explained)
	}
	return overlap
}

// coupling is the target's process, given the legacy task, for one correlation
// ρ and scale s: its mean is sρμ and its covariance s²A(k − ρ²·overlap), plus an offset.
type coupling struct {
	correlation, scale, amplitude float64
	covariance                    factor
	residuals                     []float64
	logLikelihood                 float64
}

func (c coupling) between(prior, overlap float64) float64 {
	return c.amplitude*(prior-c.correlation*c.correlation*overlap) + offsetVariance
}

func (t tasks) couple(correlation, scale float64) (coupling, error) {
	c := coupling{correlation: correlation, scale: scale, amplitude: scale * scale * t.known.amplitude}
	var err error
	c.covariance, err = newFactor(len(t.target), c.amplitude*t.noise, func(i, j int) float64 { return c.between(t.prior[i][j], t.overlap[i][j]) })
	if err != nil {
		return coupling{}, err
	}
	c.residuals = observations(t.target)
	floats.AddScaled(c.residuals, -scale*correlation, t.means)
	c.covariance.whiten(c.residuals)
	c.logLikelihood = -(floats.Dot(c.residuals, c.residuals) + c.covariance.logDet) / 2
	return c, nil
}

func (t tasks) average(couplings []coupling) Model {
	weights := make([]float64, len(couplings))
	for i, c := range couplings {
		weights[i] = c.logLikelihood
	}
	total := floats.LogSumExp(weights)
	for i := range weights {
		weights[i] = math.Exp(weights[i] - total)
	}
	critical := critical90(len(t.target) - 1)
	return func(x []float64) Estimate {
		legacyMean, explained := t.known.at(x)
		prior, overlap, own := t.known.kernel.column(t.target, x), t.overlapWith(explained), floats.Dot(explained, explained)
		var mean, meanSquare float64
		column := make([]float64, len(t.target))
		for i, c := range couplings {
			if weights[i] < 1e-12 {
				continue
			}
			for j := range column {
				column[j] = c.between(prior[j], overlap[j])
			}
			c.covariance.whiten(column)
			value := c.scale*c.correlation*legacyMean + floats.Dot(column, c.residuals)
			variance := c.between(1+t.noise, own) - floats.Dot(column, column)
			mean, meanSquare = mean+weights[i]*value, meanSquare+weights[i]*(variance+value*value)
		}
		return Estimate{Value: mean, Margin: critical * math.Sqrt(max(meanSquare-mean*mean, 0))}
	}
}
