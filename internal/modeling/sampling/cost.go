package sampling

import (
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

// taken is in whole seconds, which keeps the clock's jitter out of the choice, and at least 1.
func (c Costs) taken(config dataset.Config) float64 {
	return max(c.Taken[config.Key()].Round(time.Second).Seconds(), 1)
}

func (c Costs) extra(config dataset.Config) float64 {
	if c.Extra == nil {
		return 0
	}
	return c.Extra(config).Round(time.Second).Seconds()
}

// seconds is the expected time of a run of each member, and at least 1.
func (c Costs) seconds(model *auto.Model, p modeling.Problem, members []int) []float64 {
	seconds := slices.Repeat([]float64{1}, len(members))
	if len(c.Taken) > 0 {
		c.predict(seconds, model, p, members)
	}
	for i, member := range members {
		seconds[i] += c.extra(p.Space[member])
	}
	return seconds
}

// predict fills in each member's seconds. A run lasts as long as a time, or as the
// inverse of a rate, so the metric and its inverse are the legacy data of that model.
func (c Costs) predict(seconds []float64, model *auto.Model, p modeling.Problem, members []int) {
	sampled, _ := model.Members()
	if sampled = first(sampled, maxCandidates); len(sampled) == 0 {
		return
	}
	times := modeling.Problem{Params: p.Params, Seed: p.Seed}
	shortest, longest := math.Inf(1), 0.0
	for _, member := range sampled {
		taken := c.taken(p.Space[member])
		times.Samples = append(times.Samples, dataset.Sample{Config: p.Space[member], Mean: taken, Runs: 1})
		shortest, longest = min(shortest, taken), max(longest, taken)
	}
	for i, member := range members {
		seconds[i], times.Space = shortest, append(times.Space, p.Space[member])
	}
	if longest <= alike*shortest+1 {
		return
	}
	known := slices.Concat(times.Space, dataset.Dataset{Samples: times.Samples}.Configs())
	times.Legacy = metricAndInverse(known, model.Predict(slices.Concat(members, sampled)))
	// If no model fits the times, all runs count alike.
	fitted, _ := auto.Predict(times)
	for i, prediction := range fitted.Predictions {
		seconds[i] = max(prediction.Value, shortest)
	}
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
