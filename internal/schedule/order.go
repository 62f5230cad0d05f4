package schedule

import (
	"math/rand/v2"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling/study"
	"harness/internal/record"
)

// order arranges all of a spec's configurations so that the first so
// many are the strategy's choice. The rest stand in for any that fail.
func order(spec Spec) []dataset.Config {
	if spec.Strategy != record.Latin {
		return study.Shuffled(spec.Configs, spec.Seed)
	}
	random := rand.New(rand.NewPCG(spec.Seed, 0))
	configs := slices.Clone(spec.Configs)
	random.Shuffle(len(configs), func(i, j int) { configs[i], configs[j] = configs[j], configs[i] })
	size := min(spec.Goal.Samples, len(configs))
	allowed := dataset.Keys(configs)
	forbidden := func(config dataset.Config) bool { return !allowed[config.Key()] }
	// On a grid, two points of a hypercube can coincide or break a constraint.
	// The draw that loses the fewest is kept.
	const draws = 50
	var best []dataset.Config
	for draw := 0; draw < draws && len(best) < size; draw++ {
		points := slices.DeleteFunc(dataset.Union(hypercube(spec.Space, size, random)), forbidden)
		if len(points) > len(best) {
			best = points
		}
	}
	return dataset.Union(best, configs)
}

// hypercube draws points that use each parameter's levels as evenly as their number allows.
func hypercube(space dataset.Space, size int, random *rand.Rand) []dataset.Config {
	points := make([]dataset.Config, size)
	for i := range points {
		points[i] = dataset.Config{}
	}
	for _, parameter := range space {
		levels, offset := slices.SortedFunc(slices.Values(parameter.Levels), dataset.Value.Compare), random.Float64()
		for i, stratum := range random.Perm(size) {
			points[i][parameter.Name] = levels[int((float64(stratum)+offset)/float64(size)*float64(len(levels)))]
		}
	}
	return points
}
