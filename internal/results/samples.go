package results

import (
	"iter"

	"harness/internal/dataset"
	"harness/internal/record"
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
		if value, ok := run.Metrics[metric]; ok && run.Status == Accepted {
			key := run.Config.Key()
			accepted := byKey[key]
			accepted.add(value, wasUnsteady(run.Run), run.Boot.ID)
			byKey[key] = accepted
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

// acceptedRuns gathers what one sample is made from.
type acceptedRuns struct {
	values   []float64
	boots    []string
	unsteady int
}

func (a *acceptedRuns) add(value float64, unsteady bool, boot string) {
	a.values, a.boots = append(a.values, value), append(a.boots, boot)
	if unsteady {
		a.unsteady++
	}
}

// summarize returns the zero sample if there are no runs.
func (a *acceptedRuns) summarize(config dataset.Config) dataset.Sample {
	if len(a.values) == 0 {
		return dataset.Sample{}
	}
	sample := dataset.Summarize(config, a.values)
	sample.Unsteady, sample.StdErr = a.unsteady, stdErrAcrossBoots(sample, a.boots)
	return sample
}

func wasUnsteady(run record.Run) bool { return run.Steady != nil && !*run.Steady }
