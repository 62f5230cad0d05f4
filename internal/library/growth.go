package library

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"harness/internal/builtin"
	"harness/internal/experiment"
	"harness/internal/record"
	"harness/internal/refusal"
	"harness/internal/results"
	"harness/internal/store"
)

// Growth is a submission as the next part of the stored campaign of its name.
type Growth struct {
	// Experiment is read under that campaign's defaults, which hold for as long as it does.
	Experiment *experiment.Experiment
	// Added counts the new configurations. Changed says that there are some, or other repeats or another threshold.
	Added   int
	Changed bool
}

// Grow refuses a submission for which the campaign's runs would not do, and says why.
func (l *Library) Grow(name string, submission record.Submission) (Growth, error) {
	then, old, err := l.Resolved(name)
	if err != nil {
		return Growth{}, NameTaken(name)
	}
	now, err := builtin.Kinds().Resolve(submission, then.Defaults)
	if err == nil {
		err = errors.Join(builtin.Kinds().For(old).CheckGrowth(then, now), checkSameFiles(old, submission))
	}
	if err != nil {
		return Growth{}, refusal.Conflict(fmt.Errorf(
			"%s exists already, and may only gain levels, repeats or budget: %w. Choose another name, or `harnessctl delete %[1]s`", name, err))
	}
	growth := Growth{Experiment: now.Experiment, Added: len(now.Configs) - len(then.Configs)}
	growth.Changed = growth.Added > 0 || now.Measure.Repeats != then.Measure.Repeats || now.Sampling.Threshold != then.Sampling.Threshold
	return growth, now.Guide(submission.Templates)
}

func checkSameFiles(then, now record.Submission) error {
	for _, input := range slices.Concat(now.Inputs, then.Inputs) {
		if !slices.Contains(then.Inputs, input) || !slices.Contains(now.Inputs, input) {
			return fmt.Errorf("the file %s is not as it was", input.Path)
		}
	}
	sameExperiment := func(a, b record.TenantSource) bool { return a.Source == b.Source && slices.Equal(a.Inputs, b.Inputs) }
	switch {
	case !maps.EqualFunc(then.Tenants, now.Tenants, sameExperiment):
		return errors.New("the tenants' campaigns are not as they were")
	case !maps.Equal(then.Templates, now.Templates):
		return errors.New("the templates are not as they were")
	case len(then.Legacy)+len(now.Legacy) > 0 && !reflect.DeepEqual(then.Legacy, now.Legacy):
		return errors.New("the legacy data is not as it was")
	}
	return nil
}

// Kept is the results that the stored runs of a campaign give under its grown experiment.
func (l *Library) Kept(e *experiment.Experiment) (*results.Set, error) {
	c, err := l.store.Campaign(e.Name)
	if err != nil {
		return nil, err
	}
	setup, err := l.store.Setup(e.Name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	return l.Results(e, setup.Environment, c.IgnoredFaults)
}
