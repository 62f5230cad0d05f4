package schedule

import (
	"time"

	"harness/internal/dataset"
	"harness/internal/modeling/sampling"
	"harness/internal/modeling/study"
	"harness/internal/record"
	"harness/internal/results"
)

// checkEvery is the most runs that pass between two looks at a reference configuration.
const checkEvery = 12

// maxDrifts is how often a campaign starts over for one host that drifted, before it gives up.
const maxDrifts = 3

// nextRun has the model choose one run: of a new configuration, or a repeat.
func (c chooser) nextRun() (Decision, error) {
	// To a study, nil candidates would mean the whole space.
	choices := study.Choices{Candidates: []dataset.Config{}, Costs: sampling.Costs{Taken: map[string]time.Duration{}}}
	var pending []dataset.Config
	for i, key := range c.keys {
		group := c.done.Group(key)
		switch counts := c.counts(key); {
		case counts.wanted > 0 && counts.begun:
			return Decision{Trial: c.trialOf(c.order[i])}, nil
		case !counts.begun:
			choices.Candidates = append(choices.Candidates, c.order[i])
		case c.pending.includes(key) && (group == nil || !group.Repeatable()):
			pending = append(pending, c.order[i])
		case !c.pending.includes(key) && group.Repeatable():
			choices.Repeatable = append(choices.Repeatable, c.order[i])
		}
		if group != nil {
			choices.Costs.Taken[key] = group.MeanElapsed()
		}
	}
	if c.spec.KeepsServer {
		choices.Costs.Extra = func(config dataset.Config) time.Duration { return c.done.RestartTime(c.freeHost, config) }
	}
	watch := c.done.Watch(c.freeHost)
	choices.References = c.idle(watch.References)
	advice, err := c.advise(choices, pending)
	if err != nil {
		return Decision{}, err
	}
	decision := Decision{Model: c.describe(advice), Stop: c.reasonToStop(advice, len(choices.Candidates))}
	// Whatever ends a campaign, its samples must be of one state of the host.
	ending := decision.Stop != "" && !watch.Checked
	switch {
	case c.done.MostDrifts() > maxDrifts:
		decision.Stop = record.Drifting
		return decision, nil
	case advice.Suspect:
	case advice.Reference != nil && (watch.Suspected || ending || watch.Unchecked >= checkEvery):
		advice.Config = advice.Reference
	case decision.Stop != "":
		return decision, nil
	}
	decision.Stop = ""
	if advice.Config != nil {
		decision.Trial = c.trialOf(advice.Config)
	}
	return decision, nil
}

// reasonToStop is empty while there is none. Once every configuration has a sample, only a target
// calls for repeats, and only if there is an estimate for them to lower.
func (c chooser) reasonToStop(advice study.Advice, unmeasured int) record.StopReason {
	switch {
	case advice.Stop != "":
		return advice.Stop
	case unmeasured == 0 && (c.spec.Goal.TargetError == 0 || advice.Estimate == nil && c.pending.Len() == 0):
		return record.AllMeasured
	case unmeasured > 0 && c.samplesLeft() <= 0:
		return record.SampleBudget
	}
	return ""
}

// idle is the configurations of those groups that have no pending trial.
func (c chooser) idle(groups []*results.Group) (configs []dataset.Config) {
	for _, group := range groups {
		if !c.pending.includes(group.Key()) {
			configs = append(configs, group.Config())
		}
	}
	return configs
}
