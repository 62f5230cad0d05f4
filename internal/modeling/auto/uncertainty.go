package auto

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// covarianceProcesses is how many processes give their own covariance, which
// costs a kernel for every pair. All of them give their disagreement.
const covarianceProcesses = 16

// Members lists the space's distinct configurations, sampled and not, each in a
// random order that depends on the seed but not on the order of the space.
func (m *Model) Members() (sampled, unsampled []int) {
	member := slices.Repeat([]int{-1}, len(m.layout.levels))
	for i, point := range slices.Backward(m.members) {
		member[point] = i
	}
	for _, point := range rand.New(rand.NewPCG(m.problem.Seed, 2)).Perm(len(member)) {
		if member[point] < 0 {
			continue
		}
		if _, found := m.observation(point); found {
			sampled = append(sampled, member[point])
		} else {
			unsampled = append(unsampled, member[point])
		}
	}
	return sampled, unsampled
}

// Joint is what the model believes about two lists of members, on a scale where
// a small difference is a relative error.
type Joint struct {
	// Covariance has a row for each of the first list and a column for each of the second.
	Covariance          *mat.Dense
	RowMean, ColumnMean []float64
	// RowVariance is of the true value. ColumnVariance is of a run, and so includes ColumnNoise.
	RowVariance, ColumnVariance, ColumnNoise []float64
}

// Joint takes two lists that are not empty. Its time grows with the product of
// their lengths.
func (m *Model) Joint(rows, columns []int) Joint {
	processes := m.mixture.processes
	j := Joint{
		Covariance:  mat.NewDense(len(rows), len(columns), nil),
		RowVariance: make([]float64, len(rows)), ColumnVariance: make([]float64, len(columns)), ColumnNoise: make([]float64, len(columns)),
	}
	rowMeans, columnMeans := mat.NewDense(len(rows), len(processes), nil), mat.NewDense(len(columns), len(processes), nil)
	stride, total := (len(processes)+covarianceProcesses-1)/covarianceProcesses, 0.0
	rowPoints, columnPoints := m.points(rows), m.points(columns)
	for k, p := range processes {
		a, b := p.view(rowPoints), p.view(columnPoints)
		for r, each := range a.beliefs {
			rowMeans.Set(r, k, each.mean)
		}
		for c, each := range b.beliefs {
			columnMeans.Set(c, k, each.mean)
		}
		if k%stride == 0 {
			for c, point := range columnPoints {
				// A configuration that has shown itself to be noisy will be so again.
				if o, sampled := m.observation(point); sampled && o.runs > 1 {
					b.beliefs[c].noise = o.runs * o.noise(b.beliefs[c].noise)
				}
			}
			weight := m.sharpness(p)
			j.add(p, &a, &b, weight)
			total += weight
		}
	}
	j.Covariance.Scale(1/total, j.Covariance)
	for _, variances := range [][]float64{j.RowVariance, j.ColumnVariance, j.ColumnNoise} {
		floats.Scale(1/total, variances)
	}
	j.RowMean, j.ColumnMean = centre(rowMeans, j.RowVariance), centre(columnMeans, j.ColumnVariance)
	var disagreement mat.Dense
	disagreement.Mul(rowMeans, columnMeans.T())
	j.Covariance.Add(j.Covariance, &disagreement)
	byRow, byColumn := m.settle(rowPoints, j.RowVariance, make([]float64, len(rows))), m.settle(columnPoints, j.ColumnVariance, j.ColumnNoise)
	for r, factor := range byRow {
		row := j.Covariance.RawRowView(r)
		floats.Scale(factor, row)
		floats.Mul(row, byColumn)
	}
	return j
}

// settle lowers the variance of each point that has the runs to stand alone to that of their mean, and returns the factor on
// its deviation. A hypothesis that cannot account for such a sample stays in doubt about it, and would have it repeated for ever.
func (m *Model) settle(points []int, variances, noise []float64) []float64 {
	var at, settled []int
	for i, point := range points {
		if o, sampled := m.observation(point); sampled && o.runs > 0 && o.showsItsNoise() {
			at, settled = append(at, i), append(settled, point)
		}
	}
	factors := slices.Repeat([]float64{1}, len(points))
	for k, b := range m.mixture.beliefs(settled) {
		o, _ := m.observation(settled[k])
		i, own := at[k], o.noise(b.noise)
		if doubt := variances[i] - noise[i]; doubt > own {
			factors[i], variances[i] = math.Sqrt(own/doubt), own+noise[i]
		}
	}
	return factors
}

// sharpness is the inverse of a process's typical deviation. As in blend, a vague process counts for less.
func (m *Model) sharpness(p *process) float64 {
	const surveyed = 32
	beliefs, variance := p.beliefs(spreadEvenly(m.distinct, surveyed)), square(leastSpread)
	for _, b := range beliefs {
		variance += (b.variance + b.noise) / float64(len(beliefs))
	}
	return 1 / math.Sqrt(variance)
}

// add sums in one process's own covariances.
func (j Joint) add(p *process, rows, columns *view, weight float64) {
	for r, b := range rows.beliefs {
		j.RowVariance[r] += weight * b.variance
		row := j.Covariance.RawRowView(r)
		for c := range row {
			row[c] += weight * p.covariance(rows, r, columns, c)
		}
	}
	for c, b := range columns.beliefs {
		j.ColumnVariance[c] += weight * (b.variance + b.noise)
		j.ColumnNoise[c] += weight * b.noise
	}
}

// centre scales each row's deviations from its mean so that products of rows
// are covariances, adds its variance to variances, and returns the means.
func centre(values *mat.Dense, variances []float64) []float64 {
	means := make([]float64, len(variances))
	for i := range means {
		row := values.RawRowView(i)
		means[i] = stat.Mean(row, nil)
		for k := range row {
			row[k] = (row[k] - means[i]) / math.Sqrt(float64(len(row)))
			variances[i] += square(row[k])
		}
	}
	return means
}
