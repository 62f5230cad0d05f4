package schedule

import (
	"harness/internal/dataset"
	"harness/internal/modeling/study"
	"harness/internal/record"
)

// nextInSequence finishes the samples that are begun, and then asks the model whether to begin another.
func (c chooser) nextInSequence() (Decision, error) {
	var unfinished dataset.Config
	var fewestOnHost int
	var pending []dataset.Config
	// To a study, nil candidates would mean the whole space.
	candidates := []dataset.Config{}
	for i, key := range c.keys {
		switch counts := c.counts(key); {
		case !counts.begun:
			candidates = append(candidates, c.order[i])
		case counts.wanted > 0 && (unfinished == nil || counts.onFreeHost < fewestOnHost):
			unfinished, fewestOnHost = c.order[i], counts.onFreeHost
		case c.pending.includes(key):
			pending = append(pending, c.order[i])
		}
	}
	if unfinished != nil {
		return Decision{Trial: c.trialOf(unfinished)}, nil
	}
	advice, err := c.advise(study.Choices{Candidates: candidates}, pending)
	if err != nil {
		return Decision{}, err
	}
	decision := Decision{Model: c.describe(advice)}
	switch {
	case advice.Stop == record.TargetMet, advice.Stop == record.Plateau:
		decision.Stop = advice.Stop
	case len(candidates) == 0, c.spec.Strategy.Modeled() && advice.Stop == record.AllMeasured:
		decision.Stop = record.AllMeasured
	case c.samplesLeft() <= 0:
		decision.Stop = record.SampleBudget
	case !c.spec.Strategy.Modeled():
		decision.Trial = c.trialOf(candidates[0])
	case advice.Config != nil:
		decision.Trial = c.trialOf(advice.Config)
	}
	return decision, nil
}

func (c chooser) advise(choices study.Choices, pending []dataset.Config) (study.Advice, error) {
	spec := c.spec
	current, err := study.New(study.Data{
		Target:       dataset.Dataset{Name: spec.Name, Params: spec.Space.Names(), Metric: c.done.Rules().Metric, Samples: c.done.Samples()},
		Space:        spec.Configs,
		Levels:       spec.Space,
		Failed:       dataset.Without(c.done.Abandoned(), pending),
		Pending:      pending,
		Utilisations: c.done.Utilisations(),
		Legacy:       spec.Legacy,
	}, spec.Recipe)
	if err != nil {
		return study.Advice{}, err
	}
	return current.Advise(choices)
}

// describe keeps what a campaign's status says of its model.
func (c chooser) describe(advice study.Advice) *record.Model {
	model := &record.Model{LegacyWeights: map[string]float64{}, Winners: map[string]int{}}
	if e := advice.Estimate; e != nil {
		model.EstimatedError, model.LikelyError = &e.High, &e.Likely
	}
	for _, warning := range advice.Warnings {
		model.Warnings = append(model.Warnings, warning.Error())
	}
	for _, region := range advice.Regions {
		model.Winners[region.Winner]++
	}
	for i, weight := range advice.LegacyWeights {
		model.LegacyWeights[c.spec.Legacy[i].Name] = weight
	}
	return model
}
