package campaign

import (
	"cmp"
	"time"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/modeling/sampling"
	"harness/internal/modeling/study"
	"harness/internal/record"
)

// A strategist chooses each trial from the ledger and the trials in flight
// alone, so a resumed campaign goes on exactly as an unbroken one would.
type strategist struct {
	experiment *experiment.Experiment
	goal       record.Goal
	legacy     []dataset.Dataset
	ledger     *ledger
	design     []dataset.Config
	keys       []string
	flights    flights
	// model is the latest word on the error.
	model *record.Model
}

func newStrategist(l *ledger, goal record.Goal, legacy []dataset.Dataset) *strategist {
	s := &strategist{experiment: l.experiment, goal: goal, legacy: legacy, ledger: l, design: design(l.experiment, goal.Samples)}
	if g := s.experiment.Guidance; g != nil {
		s.design = g.Clues.Distinct(s.design)
	}
	s.flights.seeds = map[string][]uint64{}
	for _, config := range s.design {
		s.keys = append(s.keys, config.Key())
	}
	return s
}

// planned is the most configurations that the goal allows.
func planned(e *experiment.Experiment, goal record.Goal) int {
	most := len(e.Configs)
	if e.Guidance != nil {
		most -= e.Guidance.Clues.Spared
	}
	return min(cmp.Or(goal.Samples, most), most)
}

// next returns the configuration to measure, or the reason to stop, which holds
// only if nothing is in flight. It prefers what the freed host, if one is named, has not measured.
func (s *strategist) next(freed string) (dataset.Config, record.StopReason, error) {
	choose := s.nextInterleaved
	if inSequence(s.experiment, s.goal) {
		choose = s.nextInSequence
	}
	config, reason, err := choose(freed)
	if config != nil && s.goal.Time > 0 && s.overTime() {
		return nil, record.TimeBudget, err
	}
	return config, reason, err
}

// inSequence says whether each sample is finished before the next begins, as stopping early needs whole samples to judge by.
func inSequence(e *experiment.Experiment, goal record.Goal) bool {
	strategy := e.Sampling.Strategy
	return strategy.Modeled() || goal.TargetError > 0 || strategy == record.Random && goal.Samples == 0
}

// overTime says whether one more trial would pass the budget. Until a trial's length is known, a second might.
func (s *strategist) overTime() bool {
	totals := s.ledger.totals
	if totals.Runs == 0 {
		return s.flights.count > 0
	}
	return totals.Spent+totals.Spent/time.Duration(totals.Runs)*time.Duration(1+s.flights.count) > s.goal.Time
}

// A standing is how far a configuration has come, with its trials in flight counted as made.
type standing struct {
	begun        bool
	runs, wanted int
	onHost       int
}

func (s *strategist) standing(key, host string) standing {
	flying := len(s.flights.seeds[key])
	if t := s.ledger.byKey[key]; t != nil {
		return standing{true, t.runs() + flying, t.wanted - flying, t.hosts[host].runs}
	}
	return standing{flying > 0, flying, s.experiment.Measure.Repeats.Min - flying, 0}
}

// nextInterleaved goes round the chosen configurations, in a new seeded order
// each round, so that drift in the host lands on all of them alike.
func (s *strategist) nextInterleaved(freed string) (dataset.Config, record.StopReason, error) {
	room := planned(s.experiment, s.goal) - s.occupied()
	var best dataset.Config
	var least standing
	var bestDraw uint64
	unmeasured := false
	for i, key := range s.keys {
		at := s.standing(key, freed)
		if !at.begun {
			unmeasured = true
			if room--; room < 0 {
				continue
			}
		} else if at.wanted <= 0 {
			continue
		}
		draw := trialSeed(s.experiment.Seed, key, at.runs)
		if best == nil || cmp.Or(cmp.Compare(at.runs, least.runs), cmp.Compare(at.onHost, least.onHost), cmp.Compare(draw, bestDraw)) < 0 {
			best, least, bestDraw = s.design[i], at, draw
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
	count := len(s.flights.seeds)
	for key, t := range s.ledger.byKey {
		if s.flights.seeds[key] == nil && (t.wanted > 0 || t.sample.Runs > 0) {
			count++
		}
	}
	return count
}

func (s *strategist) nextInSequence(freed string) (dataset.Config, record.StopReason, error) {
	var unfinished dataset.Config
	var least standing
	// A configuration that was given up is no candidate, so it is not chosen again.
	candidates, pending := []dataset.Config{}, []dataset.Config(nil)
	for i, key := range s.keys {
		switch at := s.standing(key, freed); {
		case !at.begun:
			candidates = append(candidates, s.design[i])
		case at.wanted > 0 && (unfinished == nil || at.onHost < least.onHost):
			unfinished, least = s.design[i], at
		case s.flights.seeds[key] != nil:
			pending = append(pending, s.design[i])
		}
	}
	if unfinished != nil {
		return unfinished, "", nil
	}
	advice, err := s.advise(candidates, pending)
	switch {
	case err != nil:
		return nil, "", err
	case advice.Stop == record.TargetMet, advice.Stop == record.Plateau:
		return nil, advice.Stop, nil
	case len(candidates) == 0:
		return nil, record.AllMeasured, nil
	case s.occupied() >= planned(s.experiment, s.goal):
		return nil, record.SampleBudget, nil
	case s.experiment.Sampling.Strategy.Modeled():
		return advice.Config, "", nil
	}
	return candidates[0], "", nil
}

func (s *strategist) advise(candidates, pending []dataset.Config) (sampling.Advice, error) {
	e := s.experiment
	current, err := study.New(study.Data{
		Target: dataset.Dataset{Name: e.Name, Params: e.Space.Names(), Metric: e.Metric, Samples: s.ledger.samples()},
		Space:  e.Configs, Levels: e.Space, Failed: dataset.Without(s.ledger.abandoned(), pending), Pending: pending, Legacy: s.legacy,
	}, recipe(e, s.goal, e.Metric))
	if err != nil {
		return sampling.Advice{}, err
	}
	advice, err := current.Advise(candidates)
	s.model = &record.Model{EstimatedError: advice.EstimatedError, Warnings: advice.Warnings, LegacyWeights: map[string]float64{}, Winners: map[string]int{}}
	for _, region := range advice.Regions {
		s.model.Winners[region.Winner]++
	}
	for i, weight := range advice.LegacyWeights {
		s.model.LegacyWeights[s.legacy[i].Name] = weight
	}
	return advice.Advice, err
}
