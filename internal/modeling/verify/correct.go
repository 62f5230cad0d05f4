package verify

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"harness/internal/modeling"
)

// Correct moves one workload's options to what it was measured to get beside other tenants. A configuration
// that was measured so takes that value. Any other is scaled by the mean interference, which is a value together over
// the same alone. The rest of a miss may be the luck of one sample, for which the packing chose it, so it only widens the others'
// intervals. Where no interference is known, the mean ratio of measured to predicted stands in.
func Correct(options, measured []modeling.Option, interference []float64) []modeling.Option {
	byKey := map[string][]modeling.Prediction{}
	for _, m := range measured {
		byKey[m.Config.Key()] = append(byKey[m.Config.Key()], m.Prediction)
	}
	corrected := slices.Clone(options)
	var ratios []float64
	var others []int
	for i, o := range options {
		own := byKey[o.Config.Key()]
		if own == nil {
			others = append(others, i)
			continue
		}
		corrected[i].Prediction, corrected[i].Basis = covering(own), modeling.Measured
		if ratio := corrected[i].Value / o.Value; o.Value > 0 && ratio > 0 {
			ratios = append(ratios, ratio)
		}
	}
	if interference == nil {
		interference = ratios
	}
	if interference == nil {
		return corrected
	}
	ratios = append(ratios, interference...)
	mean, least, greatest := stat.GeometricMean(interference, nil), slices.Min(ratios), slices.Max(ratios)
	for _, i := range others {
		o := &corrected[i]
		o.Value, o.Low, o.High = o.Value*mean, min(o.Low*least, o.Low*greatest), max(o.High*least, o.High*greatest)
		o.Basis = modeling.Predicted
	}
	return corrected
}

// covering is the mean of some values, with an interval that holds all of theirs.
func covering(all []modeling.Prediction) modeling.Prediction {
	sum := modeling.Prediction{Low: all[0].Low, High: all[0].High}
	for _, p := range all {
		sum.Value, sum.Low, sum.High = sum.Value+p.Value/float64(len(all)), min(sum.Low, p.Low), max(sum.High, p.High)
	}
	return sum
}
