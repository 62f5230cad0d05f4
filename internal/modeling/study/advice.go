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

// Choices is what the next run may be.
type Choices struct {
	// Candidates is nil for the whole space. Those that are pruned, measured, pending or given up are passed over, as are their equivalents.
	Candidates []dataset.Config
	// The rest is as in sampling.Request.
	Repeatable, References []dataset.Config
	Costs                  sampling.Costs
}

// Advise chooses the next run.
func (s *Study) Advise(choices Choices) (Advice, error) {
	if !s.recipe.Advises() {
		return Advice{}, fmt.Errorf("the technique %.60q cannot choose samples; use %s or %s", s.recipe.Technique, Auto, Ensemble)
	}
	pending := dataset.Keys(s.data.Pending)
	finished := slices.DeleteFunc(slices.Clone(s.samples), func(sample dataset.Sample) bool { return pending[sample.Config.Key()] })
	valueless := slices.Concat(s.failed, s.saturation.sure)
	space := dataset.Without(s.plan.Modeled(finished), valueless)
	if len(space) == 0 && len(valueless) > 0 {
		return Advice{Advice: sampling.Advice{Stop: record.AllMeasured}}, nil
	}
	candidates := choices.Candidates
	if candidates == nil {
		candidates = s.space
	}
	if s.plan.Spared > 0 {
		candidates = s.plan.Distinct(Shuffled(candidates, s.recipe.Seed))
	}
	taken := slices.Concat(dataset.Dataset{Samples: s.samples}.Configs(), valueless, s.data.Pending)
	request := sampling.Request{
		Candidates: s.plan.Open(candidates, taken), Pending: s.plan.Open(s.data.Pending, slices.Concat(dataset.Dataset{Samples: finished}.Configs(), s.saturation.sure)),
		NoClaim:    s.data.Unclaimed > 0 && s.recipe.TargetError <= s.data.Unclaimed,
		Repeatable: choices.Repeatable, References: choices.References, Costs: choices.Costs,
		TargetError: s.recipe.TargetError, Sampler: s.recipe.Sampler, Packing: s.recipe.Packing,
	}
	return s.next(s.problem(space, finished), request)
}

func (s *Study) next(p modeling.Problem, r sampling.Request) (Advice, error) {
	if s.recipe.Technique == Ensemble {
		return s.ensemble.Next(p, r)
	}
	advice, err := sampling.Next(p, r)
	return Advice{Advice: advice}, err
}

// Assessment is how far a study's surface can be trusted.
type Assessment struct {
	// Estimate is nil while the samples cannot speak for the space.
	Estimate  *sampling.Estimate
	TargetMet bool
}

// Assess gives the error and the verdict that Advise gives for the whole space.
func (s *Study) Assess() (Assessment, error) {
	advice, err := s.Advise(Choices{Candidates: s.candidatesToAssess()})
	return Assessment{advice.Estimate, advice.Stop == record.TargetMet}, err
}

// candidatesToAssess is none where that is enough. Choosing takes time, and what may be
// chosen matters only to an ensemble that can leave settled regions out.
func (s *Study) candidatesToAssess() []dataset.Config {
	if s.recipe.Technique == Ensemble && s.recipe.Packing == nil {
		return nil
	}
	return []dataset.Config{}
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

// Entrant is the recipe's model as cross-validation tries it, on other problems than the study's own.
func (s *Study) Entrant() evaluate.Entrant {
	entrant := evaluate.Entrant{Predict: s.Predict}
	if !s.recipe.Advises() {
		return entrant
	}
	entrant.Claims = func(p modeling.Problem, target quantity.Fraction) (bool, error) {
		if len(p.Samples) < sampling.MinSamples {
			return false, nil
		}
		advice, err := s.next(p, sampling.Request{Candidates: s.candidatesToAssess(), TargetError: target})
		return advice.Stop == record.TargetMet, err
	}
	return entrant
}
