package library

import (
	"harness/internal/experiment"
	"harness/internal/modeling/study"
	"harness/internal/record"
)

// Recipe is how a campaign models one of its metrics. Its templates, packing and target speak only of the main one.
func Recipe(e *experiment.Experiment, goal record.Goal, metric string) study.Recipe {
	r := study.Recipe{Technique: study.Auto, Seed: e.Seed, Sampler: e.Sampling.Sampler}
	if e.Sampling.Strategy == record.Ensemble {
		r.Technique = study.Ensemble
	}
	if metric != e.Metric {
		return r
	}
	r.Packing, r.TargetError = e.Sampling.Packing, goal.TargetError
	if e.Guidance != nil {
		r.Templates = e.Guidance.Text
	}
	return r
}
