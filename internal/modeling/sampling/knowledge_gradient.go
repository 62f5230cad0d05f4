package sampling

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"harness/internal/modeling"
	"harness/internal/modeling/auto"
)

const (
	// surveySamples are chosen for the whole space first, as the contenders mean little before.
	surveySamples = 2
	// imaginedSurfaces are drawn from the model, and each is packed to find a contender.
	imaginedSurfaces = 24
	// They cover maxImagined random members, with the variation that factorRank of those explain.
	maxImagined, factorRank = 1024, 48
	// wildest caps the logarithm of the factor by which a value is imagined to be off.
	wildest = 10
	// boldness multiplies the model's deviations. The gradient looks only one sample ahead and takes
	// errors to be normal, so at their own size it leaves an allocation untried that is far better.
	boldness = 2
	// outcomes is how many quantiles stand for a sample's unknown value.
	outcomes = 32
	// worthARepeat is the least share of the total that a repeat must be expected to gain, as no budget of samples ends them.
	worthARepeat = 0.001
)

// mostDecisive returns the candidate whose sample is expected to improve the
// host's packing most: its knowledge gradient, over the allocations that may be
// the best. It is false if no one sample would change the packing.
func (c chooser) mostDecisive(goal PackingGoal) (int, bool, error) {
	model, members := c.model, c.members
	contenders, err := findContenders(model, c.problem, goal)
	if err != nil {
		return 0, false, err
	}
	shares := slices.Compact(slices.Sorted(slices.Values(slices.Concat(contenders...))))
	// A share's own sample says most about it, so those are always compared.
	candidates := slices.Clone(first(members.candidates, maxCandidates))
	for _, member := range slices.Concat(members.candidates[len(candidates):], members.repeatable) {
		if _, found := slices.BinarySearch(shares, member); found {
			candidates = append(candidates, member)
		}
	}
	if len(candidates) == 0 {
		return 0, false, nil
	}
	joint, predictions := foresee(model, shares, candidates, members.pending), model.Predict(shares)

	// A sample z deviations from its prediction makes a contender's score totals + z*slopes.
	totals, slopes := make([]float64, len(contenders)), mat.NewDense(len(contenders), len(candidates), nil)
	for a, contender := range contenders {
		for _, member := range contender {
			row, _ := slices.BinarySearch(shares, member)
			value := predictions[row].Value
			totals[a] += goal.Direction.Score(value)
			floats.AddScaled(slopes.RawRowView(a), goal.Direction.Score(math.Abs(value)), joint.Covariance.RawRowView(row))
		}
	}
	gains, now := make([]float64, len(candidates)), floats.Max(totals)
	column, after := make([]float64, len(totals)), make([]float64, len(totals))
	for k := range candidates {
		mat.Col(column, k, slopes)
		for i := range outcomes {
			z := distuv.UnitNormal.Quantile((float64(i) + 0.5) / outcomes)
			floats.AddScaledTo(after, totals, boldness*z/math.Sqrt(joint.ColumnVariance[k]), column)
			gains[k] += (floats.Max(after) - now) / outcomes
		}
		if gains[k] < worthARepeat*math.Abs(now) && slices.Contains(members.repeatable, candidates[k]) {
			gains[k] = 0
		}
	}
	best := floats.MaxIdx(floats.DivTo(make([]float64, len(gains)), gains, c.costs(candidates)))
	return candidates[best], gains[best] > tie*math.Abs(now), nil
}

// findContenders packs the predicted surface, and others that the model finds
// plausible. Each allocation is a member for each tenant.
func findContenders(model *auto.Model, p modeling.Problem, goal PackingGoal) ([][]int, error) {
	sampled, unsampled := model.Members()
	all := slices.Concat(unsampled, sampled)
	likeliest, err := goal.pack(p, all, model.Predict(all))
	if err != nil {
		return nil, err
	}
	// With the likeliest allocation's members among them, some allocation always fits.
	members := slices.Compact(slices.Sorted(slices.Values(likeliest)))
	for _, member := range first(all, maxImagined) {
		if !slices.Contains(likeliest, member) {
			members = append(members, member)
		}
	}
	contenders := [][]int{likeliest}
	predictions, factor := model.Predict(members), factorize(model, members)
	random := rand.New(rand.NewPCG(p.Seed, uint64(len(p.Samples))))
	for range imaginedSurfaces {
		errors := make([]float64, len(members))
		for _, column := range factor {
			floats.AddScaled(errors, boldness*random.NormFloat64(), column)
		}
		imagined := make([]modeling.Prediction, len(members))
		for i, prediction := range predictions {
			imagined[i].Value = prediction.Value + math.Abs(prediction.Value)*math.Expm1(min(errors[i], wildest))
		}
		contender, err := goal.pack(p, members, imagined)
		if err != nil {
			return nil, err
		}
		contenders = append(contenders, contender)
	}
	return contenders, nil
}

// factorize returns the first columns of the Cholesky factor of the members' covariance.
func factorize(model *auto.Model, members []int) [][]float64 {
	joint := model.Joint(members, first(members, factorRank))
	var factor [][]float64
	for i := range joint.ColumnVariance {
		// What is left of a member that is sampled, or that the others settle, is rounding.
		if variance := joint.ColumnVariance[i]; variance > tie {
			column := mat.Col(nil, i, joint.Covariance)
			floats.Scale(1/math.Sqrt(variance), column)
			factor = append(factor, column)
			reveal(joint, i, i)
		}
	}
	return factor
}
