package auto

import (
	"math"
	"math/rand/v2"
	"slices"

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
	Covariance                  *mat.Dense
	RowMean                     []float64
	RowVariance, ColumnVariance []float64
}

// Joint takes two lists that are not empty. Its time grows with the product of
// their lengths.
func (m *Model) Joint(rows, columns []int) Joint {
	processes := m.mixture.processes
	j := Joint{
		Covariance:  mat.NewDense(len(rows), len(columns), nil),
		RowVariance: make([]float64, len(rows)), ColumnVariance: make([]float64, len(columns)),
	}
	rowMeans, columnMeans := mat.NewDense(len(rows), len(processes), nil), mat.NewDense(len(columns), len(processes), nil)
	stride := (len(processes) + covarianceProcesses - 1) / covarianceProcesses
	share := 1 / float64((len(processes)+stride-1)/stride)
	rowPoints, columnPoints := m.points(rows), m.points(columns)
	for k, p := range processes {
		a, b := p.view(rowPoints), p.view(columnPoints)
		for r, each := range a.beliefs {
			rowMeans.Set(r, k, each.mean)
		}
		for c, each := range b.beliefs {
			columnMeans.Set(c, k, each.mean)
		}
		if k%stride != 0 {
			continue
		}
		for r := range rows {
			j.RowVariance[r] += share * a.beliefs[r].variance
			row := j.Covariance.RawRowView(r)
			for c := range row {
				row[c] += share * p.covariance(&a, r, &b, c)
			}
		}
		for c := range columns {
			j.ColumnVariance[c] += share * b.beliefs[c].variance
		}
	}
	j.RowMean = centre(rowMeans, j.RowVariance)
	centre(columnMeans, j.ColumnVariance)
	var disagreement mat.Dense
	disagreement.Mul(rowMeans, columnMeans.T())
	j.Covariance.Add(j.Covariance, &disagreement)
	return j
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
