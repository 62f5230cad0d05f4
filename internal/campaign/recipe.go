package campaign

import (
	"harness/internal/experiment"
	"harness/internal/modeling/study"
	"harness/internal/record"
)

// recipe is how a campaign models one of its metrics. Its templates, packing and target speak only of the main one.
func recipe(e *experiment.Experiment, goal record.Goal, metric string) study.Recipe {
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
