package results

import (
	"iter"

	"harness/internal/dataset"
)

// Samples summarises the accepted runs on the rules' metric, in the order first measured.
func (s *Set) Samples() []dataset.Sample {
	samples := []dataset.Sample{}
	for _, group := range s.groups {
		if group.sample.Runs > 0 {
			samples = append(samples, group.sample)
		}
	}
	return samples
}

// SamplesOf is like Samples for another metric. The set keeps no values of that one, so it needs its runs again.
func (s *Set) SamplesOf(metric string, runs iter.Seq2[JudgedRun, error]) ([]dataset.Sample, error) {
	byKey := map[string]acceptedRuns{}
	for run, err := range runs {
		if err != nil {
			return nil, err
		}
		if _, ok := run.Metrics[metric]; ok && run.Status == Accepted {
			key := run.Config.Key()
			byKey[key] = append(byKey[key], measurementOf(run.Run, metric))
		}
	}
	var samples []dataset.Sample
	for _, group := range s.groups {
		if accepted, ok := byKey[group.key]; ok {
			samples = append(samples, accepted.summarize(group.config))
		}
	}
	return samples, nil
}

// Abandoned is the configurations that were given up with no accepted run.
func (s *Set) Abandoned() []dataset.Config { return s.configsWhere((*Group).Abandoned) }

// Unfinished is the configurations that have a run and want more.
func (s *Set) Unfinished() []dataset.Config {
	return s.configsWhere(func(group *Group) bool { return group.wanted > 0 })
}

func (s *Set) configsWhere(holds func(*Group) bool) (configs []dataset.Config) {
	for _, group := range s.groups {
		if holds(group) {
			configs = append(configs, group.config)
		}
	}
	return configs
}
