package schedule

import (
	"cmp"
	"fmt"

	"harness/internal/dataset"
	"harness/internal/modeling/clue"
	"harness/internal/modeling/compare"
	"harness/internal/modeling/sampling"
	"harness/internal/modeling/study"
	"harness/internal/record"
	"harness/internal/results"
)

// Spec says what may be measured, how to choose among it, and when to stop.
type Spec struct {
	// Name is the dataset's, for a model's warnings.
	Name  string
	Space dataset.Space
	// Configs is every configuration of Space that may be measured.
	Configs []dataset.Config
	// Clues is nil where there are none.
	Clues    *clue.Plan
	Strategy record.Strategy
	Goal     record.Goal
	Seed     uint64
	// By is the parameter whose levels the compare strategy compares.
	By        string
	Comparing compare.Options
	// KeepsServer says that a run is quicker after one whose server it can use.
	KeepsServer bool
	// Recipe and Legacy make the model that chooses samples and estimates the error.
	Recipe study.Recipe
	Legacy []dataset.Dataset
}

// distinct counts the configurations that cannot borrow an equivalent's value.
func (s Spec) distinct() int {
	if s.Clues == nil {
		return len(s.Configs)
	}
	return len(s.Configs) - s.Clues.Spared
}

// MaxSamples is the most that the goal allows. A target error may stop a campaign sooner.
func (s Spec) MaxSamples() int { return min(cmp.Or(s.Goal.Samples, s.distinct()), s.distinct()) }

// Progress is how far some results have come through the space. It says nothing of the model.
func (s Spec) Progress(done *results.Set) record.Progress {
	p := done.Progress(s.MaxSamples())
	p.Configurations = len(s.Configs)
	if s.Clues != nil {
		p.Borrowed = len(s.Clues.Borrow(done.Samples()))
	}
	return p
}

// Warnings says when a target error cannot end a campaign, because a claim
// takes so many samples, or all the configurations.
func (s Spec) Warnings() []string {
	all, allowed := s.distinct(), s.MaxSamples()
	needed := min(all, sampling.MinSamples)
	switch {
	case s.Goal.TargetError == 0:
		return nil
	case allowed < needed:
		return []string{fmt.Sprintf(
			"target_error cannot be met within a budget of %d samples, as a claim takes %d; raise budget.samples",
			allowed, needed)}
	case all <= sampling.MinSamples:
		return []string{fmt.Sprintf(
			"target_error cannot end this campaign early: that takes %d samples, so all %d configurations will be measured",
			sampling.MinSamples, all)}
	}
	return nil
}

// InSequence says whether each sample is finished before the next begins, as stopping early needs whole samples to judge by.
func InSequence(strategy record.Strategy, goal record.Goal) bool {
	return strategy.Modeled() || goal.TargetError > 0 || strategy == record.Random && goal.Samples == 0
}
