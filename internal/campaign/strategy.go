package campaign

import (
	"encoding/binary"
	"hash/fnv"
	"math/rand/v2"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/modeling"
	"harness/internal/modeling/sampling"
	"harness/internal/record"
)

// A strategist chooses each trial from the ledger alone, so a resumed campaign
// goes on exactly as an unbroken one would.
type strategist struct {
	experiment *experiment.Experiment
	goal       experiment.Goal
	legacy     []dataset.Dataset
	ledger     *ledger
	design     []dataset.Config
	keys       []string
	// model is the latest word on the error.
	model *record.Model
}

func newStrategist(l *ledger, goal experiment.Goal, legacy []dataset.Dataset) *strategist {
	s := &strategist{experiment: l.experiment, goal: goal, legacy: legacy, ledger: l, design: design(l.experiment, goal.Samples)}
	for _, config := range s.design {
		s.keys = append(s.keys, config.Key())
	}
	return s
}

// planned is the most configurations that the goal allows.
func planned(e *experiment.Experiment, goal experiment.Goal) int {
	if goal.Samples > 0 {
		return min(goal.Samples, len(e.Configs))
	}
	return len(e.Configs)
}

// next returns the configuration to measure, or the reason to stop.
func (s *strategist) next() (dataset.Config, record.StopReason, error) {
	choose := s.nextInterleaved
	// Stopping early needs whole samples to judge by, so each is finished before the next begins.
	if strategy := s.experiment.Sampling.Strategy; strategy == experiment.Mapping || s.goal.TargetError > 0 || strategy == experiment.Random && s.goal.Samples == 0 {
		choose = s.nextInSequence
	}
	config, reason, err := choose()
	if spent := s.ledger.progress(0); config != nil && s.goal.Time > 0 && spent.Spent+spent.TrialTime > s.goal.Time {
		return nil, record.TimeBudget, err
	}
	return config, reason, err
}

// nextInterleaved goes round the chosen configurations, in a new seeded order
// each round, so that drift in the host lands on all of them alike.
func (s *strategist) nextInterleaved() (dataset.Config, record.StopReason, error) {
	room := planned(s.experiment, s.goal) - s.occupied()
	var best dataset.Config
	var bestRuns int
	var bestDraw uint64
	unmeasured := false
	for i, key := range s.keys {
		runs := 0
		if t := s.ledger.byKey[key]; t == nil {
			unmeasured = true
			if room--; room < 0 {
				continue
			}
		} else if runs = t.runs(); t.wanted == 0 {
			continue
		}
		if draw := trialSeed(s.experiment.Seed, key, runs); best == nil || runs < bestRuns || runs == bestRuns && draw < bestDraw {
			best, bestRuns, bestDraw = s.design[i], runs, draw
		}
	}
	switch {
	case best != nil:
		return best, "", nil
	case unmeasured:
		return nil, record.SampleBudget, nil
	}
	return nil, record.AllMeasured, nil
}

// occupied counts the configurations that have used, or may yet use, a sample of the budget.
func (s *strategist) occupied() int {
	count := 0
	for _, t := range s.ledger.started {
		if t.wanted > 0 || t.sample.Runs > 0 {
			count++
		}
	}
	return count
}

func (s *strategist) nextInSequence() (dataset.Config, record.StopReason, error) {
	for _, t := range s.ledger.started {
		if t.wanted > 0 {
			return t.config, "", nil
		}
	}
	// A configuration that was given up is no candidate, so it is not chosen again.
	candidates := []dataset.Config{}
	for i, key := range s.keys {
		if s.ledger.byKey[key] == nil {
			candidates = append(candidates, s.design[i])
		}
	}
	advice, err := s.advise(candidates)
	switch {
	case err != nil:
		return nil, "", err
	case advice.Stop == sampling.TargetMet:
		return nil, record.TargetMet, nil
	case advice.Stop == sampling.Plateau:
		return nil, record.Plateau, nil
	case len(candidates) == 0:
		return nil, record.AllMeasured, nil
	case s.occupied() >= planned(s.experiment, s.goal):
		return nil, record.SampleBudget, nil
	case s.experiment.Sampling.Strategy == experiment.Mapping:
		return advice.Config, "", nil
	}
	return candidates[0], "", nil
}

func (s *strategist) advise(candidates []dataset.Config) (sampling.Advice, error) {
	e := s.experiment
	advice, err := sampling.Next(
		modeling.Problem{Params: e.Space.Names(), Space: e.Configs, Legacy: s.legacy, Samples: s.ledger.samples(), Seed: e.Seed},
		sampling.Request{Candidates: candidates, TargetError: s.goal.TargetError, Sampler: e.Sampling.Sampler},
	)
	s.model = &record.Model{EstimatedError: advice.EstimatedError, Warnings: advice.Warnings, LegacyWeights: map[string]float64{}}
	for i, weight := range advice.LegacyWeights {
		s.model.LegacyWeights[s.legacy[i].Name] = weight
	}
	return advice, err
}

// trialSeed differs for each repeat of each configuration. It fits a JSON number exactly.
func trialSeed(seed uint64, key string, repeat int) uint64 {
	hash := fnv.New64a()
	hash.Write(binary.BigEndian.AppendUint64([]byte(key), uint64(repeat)))
	return rand.NewPCG(seed, hash.Sum64()).Uint64() >> 11
}

// seedFor is the seed of a configuration's next trial.
func (s *strategist) seedFor(config dataset.Config) uint64 {
	key, repeat := config.Key(), 0
	if t := s.ledger.byKey[key]; t != nil {
		repeat = t.runs() + t.excused
	}
	return trialSeed(s.experiment.Seed, key, repeat)
}
