package study

import (
	"regexp"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/auto"
)

// saturation is where an open loop cannot keep up with its arrivals.
type saturation struct {
	// sure is the configurations that were seen not to, or that follow from those that were.
	sure []dataset.Config
	// possible has the keys of those whose interval reaches 1.
	possible map[string]bool
}

// leastSaturated is how many saturated configurations let the model declare others so. Only they
// measure a capacity. The busiest resource of a run that kept up may be busy with work that could wait.
const leastSaturated = 3

// findSaturation models the rate that each configuration could serve, which hardly depends on the rate that is asked of it.
func findSaturation(p modeling.Problem) (saturation, error) {
	rate := func(config dataset.Config) float64 {
		if level, varies := config[dataset.ArrivalRate]; varies {
			return level.Float()
		}
		return 1
	}
	found, measured := saturation{possible: map[string]bool{}}, map[string]float64{}
	var seen []dataset.Config
	utilisations := p.Samples
	p.Samples, p.Legacy = nil, nil
	for _, u := range utilisations {
		if measured[u.Config.Key()] = u.Mean; u.Mean > 1 {
			seen = append(seen, u.Config)
		}
		capacity := dataset.Sample{Config: u.Config, Mean: rate(u.Config) / u.Mean, Runs: 1, Use: dataset.Use{}}
		for meter, use := range u.Use {
			// A run that kept up would have used so much more at its capacity.
			capacity.Use[meter] = use / min(u.Mean, 1)
		}
		p.Samples = append(p.Samples, capacity)
	}
	if len(p.Space) == 0 {
		return found, nil
	}
	capacities, err := auto.Predict(p)
	if err != nil {
		return saturation{}, err
	}
	for i, config := range p.Space {
		utilisation, sampled := measured[config.Key()]
		switch capacity := capacities.Predictions[i]; {
		case sampled && utilisation > 1, !sampled && (noEasierThanAny(config, seen) || len(seen) >= leastSaturated && capacity.High < rate(config)):
			found.sure = append(found.sure, config)
		case !sampled && capacity.Low < rate(config):
			found.possible[config.Key()] = true
		}
	}
	return found, nil
}

// OpenLoop says that the data was measured at arrival rates. In a table with no saturated
// row, a parameter named rate is taken for one only beside a metric that a SQL workload has.
func (d Data) OpenLoop() bool {
	named := slices.Contains(d.Target.Params, dataset.ArrivalRate) && sqlMetric.MatchString(d.Target.Metric)
	return named || len(d.Utilisations)+len(d.Target.Saturated) > 0
}

var sqlMetric = regexp.MustCompile(`(^|\.)(tps|tpmC|latency_(mean|p\d\d)_ms|page_latency_us|pool_miss_ratio)$`)

// deduceSaturation is for a table, which says only which configurations were saturated. Any that asks as much of
// no more is so too, and any other may be, unless it asks no more than a sampled one of at least as much.
func deduceSaturation(space []dataset.Config, target dataset.Dataset) saturation {
	found, sampled := saturation{possible: map[string]bool{}}, dataset.Keys(target.Configs())
	for _, config := range space {
		switch key := config.Key(); {
		case sampled[key]:
		case noEasierThanAny(config, target.Saturated):
			found.sure = append(found.sure, config)
		case !slices.ContainsFunc(target.Samples, func(sample dataset.Sample) bool { return noEasier(sample.Config, config) }):
			found.possible[key] = true
		}
	}
	return found
}

func noEasierThanAny(config dataset.Config, others []dataset.Config) bool {
	return slices.ContainsFunc(others, func(other dataset.Config) bool { return noEasier(config, other) })
}

// noEasier says that a has at least b's arrival rate and at most its resources, and is otherwise alike.
func noEasier(a, b dataset.Config) bool {
	for name, level := range a {
		order := level.Compare(b[name])
		if order > 0 && name != dataset.ArrivalRate || order < 0 && !dataset.UsesUpHost(name) {
			return false
		}
	}
	return true
}

// Saturated is the configurations that cannot keep up with their arrival rate, by measurement or beyond the model's doubt. They have no value.
func (s *Study) Saturated() []dataset.Config { return s.saturation.sure }
