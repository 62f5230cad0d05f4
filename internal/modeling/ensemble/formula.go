package ensemble

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"harness/internal/modeling/regress"
	"harness/internal/modeling/template"
)

const (
	// maxCurvePoints is plenty for a few coefficients.
	maxCurvePoints = 120
	// Each of guesses random starts descends a few steps, and the finalists all the way.
	guesses, finalists = 40, 5
	fewSteps, allSteps = 4, 60
)

// fitFormula minimises the squared relative errors. A formula does not say how
// large its coefficients are, so starts are drawn at the sizes in the data.
func fitFormula(formula *template.Formula, points []regress.Point, s scale) *curve {
	points = regress.Thin(points, maxCurvePoints)
	residuals := regress.Residuals(func(misses, coefficients []float64) {
		for i, p := range points {
			misses[i] = (formula.At(p.X, coefficients) - p.Y) / s.size(p.Y)
		}
	})
	type start struct {
		coefficients []float64
		cost         float64
	}
	ones := slices.Repeat([]float64{1}, len(formula.Coefficients))
	starts := []start{{coefficients: ones}, {coefficients: rescale(formula, points, ones, allSteps)}}
	random := rand.New(rand.NewPCG(0, 0))
	for i := range guesses * min(len(formula.Coefficients), 1) {
		coefficients := guess(len(formula.Coefficients), points[random.IntN(len(points))], random)
		if i%2 == 0 {
			coefficients = rescale(formula, points, coefficients, fewSteps)
		}
		coefficients, cost := residuals.Descend(len(points), coefficients, fewSteps)
		starts = append(starts, start{coefficients, cost})
	}
	slices.SortStableFunc(starts, func(a, b start) int { return cmp.Compare(a.cost, b.cost) })
	best := start{cost: math.Inf(1)}
	for _, each := range starts[:min(len(starts), finalists)] {
		if coefficients, cost := residuals.Descend(len(points), each.coefficients, allSteps); cost < best.cost {
			best = start{coefficients, cost}
		}
	}
	if math.IsInf(best.cost, 1) && len(formula.Coefficients) > 0 {
		return nil
	}
	return &curve{func(x []float64) float64 { return formula.At(x, best.coefficients) }, describe(formula.Coefficients, best.coefficients...)}
}

// rescale descends on the logarithms of the coefficients and of the
// metric. That crosses orders of magnitude quickly, and no pole, as a change of
// sign might. It leaves a guess alone that has the metric's sign wrong.
func rescale(formula *template.Formula, points []regress.Point, guessed []float64, steps int) []float64 {
	scaled := func(logs []float64) []float64 {
		coefficients := exponentials(logs)
		for i, size := range guessed {
			coefficients[i] *= size / math.E
		}
		return coefficients
	}
	inLogs := regress.Residuals(func(misses, logs []float64) {
		coefficients := scaled(logs)
		for i, p := range points {
			misses[i] = math.Log(formula.At(p.X, coefficients) / p.Y)
		}
	})
	logs, _ := inLogs.Descend(len(points), slices.Repeat([]float64{1}, len(guessed)), steps)
	return scaled(logs)
}

// guess gives each coefficient the size of a pure number, of the metric or its
// inverse, of a level or its inverse, or of a product of those.
func guess(count int, near regress.Point, random *rand.Rand) []float64 {
	coefficients := make([]float64, count)
	for i := range coefficients {
		size := math.Exp(random.NormFloat64()/2) * math.Pow(cmp.Or(near.Y, 1), []float64{0, 0, 0, 1, 1, -1}[random.IntN(6)])
		if len(near.X) > 0 && random.IntN(3) > 0 {
			size *= math.Pow(cmp.Or(near.X[random.IntN(len(near.X))], 1), float64(2*random.IntN(2)-1))
		}
		coefficients[i] = size
		if random.IntN(8) == 0 {
			coefficients[i] = -size
		}
	}
	return coefficients
}

// fitMemoryLatency is equations 3 and 4 of the paper, with a time for hits added:
//
//	hit + net·(M(c) − M(max(c, s))) + disk·M(max(c, s))/d
//
// The paper takes the miss ratio M from a trace. Here it is fitted too, as
// 1/(1 + (size/half)^steepness). A metric that rises with d is a rate, the inverse of that time.
func fitMemoryLatency(points []regress.Point) *curve {
	points = regress.Thin(points, maxCurvePoints)
	disk := len(points[0].X) - 1
	covariance, shares, values := trend(points, disk)
	if !finite(covariance) {
		return nil
	}
	sign := -math.Copysign(1, covariance)
	// The coefficients are fitted as logarithms, which keeps them above zero.
	latency := func(x, k []float64) float64 {
		missRatio := func(size float64) float64 { return 1 / (1 + math.Pow(size/k[2], k[3])) }
		both := missRatio(slices.Max(x[:disk]))
		if disk == 1 {
			return k[0] + k[1]*both/x[disk]
		}
		return k[0] + k[1]*both/x[disk] + k[4]*(missRatio(x[0])-both)
	}
	residuals := regress.Residuals(func(misses, logs []float64) {
		k := exponentials(logs)
		for i, p := range points {
			misses[i] = math.Log(latency(p.X, k)) - sign*values[i]
		}
	})
	typical, largest := sign*stat.Mean(values, nil), 0.0
	for _, p := range points {
		largest = max(largest, slices.Max(p.X[:disk]))
	}
	var best []float64
	least := math.Inf(1)
	for _, half := range []float64{largest / 8, largest} {
		start := []float64{typical - 1, typical + stat.Mean(shares, nil), math.Log(half), 0.5, typical - 2}[:disk+3]
		if logs, cost := residuals.Descend(len(points), start, allSteps); cost < least {
			best, least = exponentials(logs), cost
		}
	}
	if best == nil {
		return nil
	}
	names := []string{"hit", "disk", "half", "steepness", "net"}[:len(best)]
	return &curve{func(x []float64) float64 { return math.Pow(latency(x, best), sign) }, describe(names, best...)}
}

func exponentials(logs []float64) []float64 {
	values := make([]float64, len(logs))
	for i, log := range logs {
		values[i] = math.Exp(log)
	}
	return values
}
