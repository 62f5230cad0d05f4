package study

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/ensemble"
	"harness/internal/modeling/evaluate"
	"harness/internal/modeling/sampling"
	"harness/internal/quantity"
	"harness/internal/record"
)

// Advice is what to measure next or why to stop, with the estimated error.
type Advice = ensemble.Advice

// Advise chooses among the candidates, or for nil among the whole space. It
// passes over those that are pruned, measured, pending or given up, and their equivalents.
func (s *Study) Advise(candidates []dataset.Config) (Advice, error) {
	if !s.recipe.Advises() {
		return Advice{}, fmt.Errorf("the technique %.60q cannot choose samples; use %s or %s", s.recipe.Technique, Auto, Ensemble)
	}
	pending := dataset.Keys(s.data.Pending)
	finished := slices.DeleteFunc(slices.Clone(s.samples), func(sample dataset.Sample) bool { return pending[sample.Config.Key()] })
	space := dataset.Without(s.plan.Modeled(finished), s.failed)
	if len(space) == 0 && len(s.failed) > 0 {
		return Advice{Advice: sampling.Advice{Stop: record.AllMeasured}}, nil
	}
	if candidates == nil {
		candidates = s.space
	}
	if s.plan.Spared > 0 {
		candidates = s.plan.Distinct(Shuffled(candidates, s.recipe.Seed))
	}
	taken := slices.Concat(dataset.Dataset{Samples: s.samples}.Configs(), s.failed, s.data.Pending)
	request := sampling.Request{
		Candidates: s.plan.Open(candidates, taken), Pending: s.plan.Open(s.data.Pending, dataset.Dataset{Samples: finished}.Configs()),
		TargetError: s.recipe.TargetError, Sampler: s.recipe.Sampler, Packing: s.recipe.Packing,
	}
	if s.recipe.Technique == Ensemble {
		return s.ensemble.Next(s.problem(space, finished), request)
	}
	advice, err := sampling.Next(s.problem(space, finished), request)
	return Advice{Advice: advice}, err
}

// Assessment is how far a study's surface can be trusted.
type Assessment struct {
	// EstimatedError is nil while there are too few samples to say.
	EstimatedError *quantity.Fraction
	TargetMet      bool
}

// Assess gives the error and the verdict that Advise gives for the whole space.
func (s *Study) Assess() (Assessment, error) {
	var candidates []dataset.Config
	if s.recipe.Technique != Ensemble || s.recipe.Packing != nil {
		// Choosing takes time, and what may be chosen matters only to an ensemble that can leave settled regions out.
		candidates = []dataset.Config{}
	}
	advice, err := s.Advise(candidates)
	return Assessment{advice.EstimatedError, advice.Stop == record.TargetMet}, err
}

// Shuffled is the order of a seed. Of configurations that a clue holds equivalent, the first in it is the one measured.
func Shuffled(configs []dataset.Config, seed uint64) []dataset.Config {
	configs = slices.Clone(configs)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(configs), func(i, j int) { configs[i], configs[j] = configs[j], configs[i] })
	return configs
}

// Chooser has the default model choose a cross-validation's samples. The goal may be nil.
func Chooser(sampler sampling.Sampler, goal *sampling.PackingGoal) evaluate.Chooser {
	return func(p modeling.Problem, candidates, pending []dataset.Config) (dataset.Config, error) {
		advice, err := sampling.Next(p, sampling.Request{Candidates: candidates, Pending: pending, Sampler: sampler, Packing: goal})
		return advice.Config, err
	}
}
