package sampling

import (
	"cmp"
	"math"
	"slices"
	"time"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/auto"
)

// Costs is what runs take in machine time. With the zero value all are alike.
type Costs struct {
	// Taken is the mean time of a run so far, by configuration key.
	Taken map[string]time.Duration
	// Extra is what a run of a configuration would take beyond that if it came next, such as for a restart. It may be nil.
	Extra func(dataset.Config) time.Duration
}

// alike is the ratio of the longest run to the shortest up to which times are not worth a model.
const alike = 1.5

// seconds is the expected time of a run of each member, and at least 1. A run lasts as long as a
// time, or as the inverse of a rate, so the metric and its inverse are the legacy data of that model.
func (c Costs) seconds(model *auto.Model, p modeling.Problem, members []int) []float64 {
	times := modeling.Problem{Params: p.Params, Seed: p.Seed}
	sampled, _ := model.Members()
	for _, member := range members {
		times.Space = append(times.Space, p.Space[member])
	}
	known := slices.Clone(times.Space)
	for _, member := range first(sampled, maxCandidates) {
		// Whole seconds keep the clock's jitter out of the choice.
		taken := max(c.Taken[p.Space[member].Key()].Round(time.Second).Seconds(), 1)
		times.Samples, known = append(times.Samples, dataset.Sample{Config: p.Space[member], Mean: taken, Runs: 1}), append(known, p.Space[member])
	}
	seconds := slices.Repeat([]float64{1}, len(members))
	if len(times.Samples) > 0 {
		byTime := func(a, b dataset.Sample) int { return cmp.Compare(a.Mean, b.Mean) }
		shortest, longest := slices.MinFunc(times.Samples, byTime).Mean, slices.MaxFunc(times.Samples, byTime).Mean
		seconds = slices.Repeat([]float64{shortest}, len(members))
		if longest > alike*shortest+1 {
			times.Legacy = metricAndInverse(known, model.Predict(slices.Concat(members, first(sampled, maxCandidates))))
			// If no model fits the times, all runs count alike.
			fitted, _ := auto.Predict(times)
			for i, prediction := range fitted.Predictions {
				seconds[i] = max(prediction.Value, shortest)
			}
		}
	}
	for i, config := range times.Space {
		if c.Extra != nil {
			seconds[i] += c.Extra(config).Round(time.Second).Seconds()
		}
	}
	return seconds
}

func metricAndInverse(configs []dataset.Config, predictions []modeling.Prediction) []dataset.Dataset {
	both := make([]dataset.Dataset, 2)
	for i, prediction := range predictions {
		if size := math.Abs(prediction.Value); size > 1/dataset.MaxMagnitude {
			both[0].Samples = append(both[0].Samples, dataset.Sample{Config: configs[i], Mean: size})
			both[1].Samples = append(both[1].Samples, dataset.Sample{Config: configs[i], Mean: 1 / size})
		}
	}
	return both
}
