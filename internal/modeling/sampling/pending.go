package sampling

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"harness/internal/modeling/auto"
)

const (
	// maxPending random members stand for all that are being measured.
	maxPending = 128
	// rounding is the share of a variance that cannot be told from none.
	rounding = 1e-12
)

// foresee is the model's Joint as it will be once the pending members are
// measured. A normal variable's variance given another does not depend on the
// other's value, so none is guessed.
func foresee(model *auto.Model, rows, columns, pending []int) auto.Joint {
	pending = first(pending, maxPending)
	joint := model.Joint(slices.Concat(rows, pending), slices.Concat(columns, pending))
	for i := range pending {
		reveal(joint, len(rows)+i, len(columns)+i)
	}
	joint.Covariance = joint.Covariance.Slice(0, len(rows), 0, len(columns)).(*mat.Dense)
	joint.RowMean, joint.RowVariance = joint.RowMean[:len(rows)], joint.RowVariance[:len(rows)]
	joint.ColumnMean, joint.ColumnVariance, joint.ColumnNoise = joint.ColumnMean[:len(columns)], joint.ColumnVariance[:len(columns)], joint.ColumnNoise[:len(columns)]
	return joint
}

// reveal conditions a joint on the member that has the given row and column.
func reveal(joint auto.Joint, row, column int) {
	variance := joint.ColumnVariance[column]
	if variance <= 0 {
		return
	}
	withRows, withColumns := mat.Col(nil, column, joint.Covariance), mat.Row(nil, row, joint.Covariance)
	for r, covariance := range withRows {
		floats.AddScaled(joint.Covariance.RawRowView(r), -covariance/variance, withColumns)
		joint.RowVariance[r] = max(joint.RowVariance[r]-covariance*covariance/variance, 0)
	}
	for c, covariance := range withColumns {
		// Rounding must not leave a variance of zero to divide by.
		joint.ColumnVariance[c] = max(joint.ColumnVariance[c]-covariance*covariance/variance, rounding*joint.ColumnVariance[c])
	}
}

// varianceLeft is the share of each candidate's variance that the pending members will not explain.
func varianceLeft(model *auto.Model, candidates, pending []int) []float64 {
	// A joint needs a row, though only its columns are read.
	now, then := model.Joint(candidates[:1], candidates), foresee(model, candidates[:1], candidates, pending)
	shares := make([]float64, len(candidates))
	for i, variance := range now.ColumnVariance {
		shares[i] = 1
		if variance > 0 {
			shares[i] = then.ColumnVariance[i] / variance
		}
	}
	return shares
}
