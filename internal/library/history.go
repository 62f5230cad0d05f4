package library

import (
	"cmp"
	"errors"
	"iter"

	"harness/internal/builtin"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/record"
	"harness/internal/results"
	"harness/internal/sketch"
	"harness/internal/store"
)

// Experiment reads back what a campaign was submitted with, under the defaults of that time.
func (l *Library) Experiment(name string) (*experiment.Experiment, record.Submission, error) {
	submission, defaults, err := l.submitted(name)
	if err != nil {
		return nil, submission, err
	}
	e, err := builtin.ParseFor(submission, defaults)
	if err != nil {
		return nil, submission, err
	}
	return e, submission, e.Guide(submission.Templates)
}

func (l *Library) submitted(name string) (record.Submission, record.Defaults, error) {
	submission, submissionErr := l.store.Submission(name)
	defaults, defaultsErr := l.store.Defaults(name)
	return submission, defaults, cmp.Or(submissionErr, defaultsErr)
}

// Results derives a campaign's results from its stored runs.
func (l *Library) Results(e *experiment.Experiment, environment record.Environment, ignored record.IgnoredFaults) (*results.Set, error) {
	rules := results.Rules{
		Metric: e.Metric, Repeats: e.Measure.Repeats, TargetError: e.Sampling.Goal.TargetError,
		Cores: environment.Host.Cores, OnPool: e.Pool() != "", Ignored: ignored,
	}
	return results.Replay(rules, func(yield func(record.Run, error) bool) {
		for entry, err := range l.store.Runs(e.Name, false) {
			if !yield(entry.Run, err) {
				return
			}
		}
	})
}

// A history is a campaign as it stood when it was read.
type history struct {
	experiment *experiment.Experiment
	campaign   record.Campaign
	// environment is nil if it has never started.
	environment *record.Environment
	legacy      []dataset.Dataset
	results     *results.Set
}

func (l *Library) history(name string) (history, error) {
	campaign, stateErr := l.store.Campaign(name)
	e, _, experimentErr := l.Experiment(name)
	if err := cmp.Or(stateErr, experimentErr); errors.Is(err, store.ErrNotFound) {
		return history{}, l.NotACampaign(name)
	} else if err != nil {
		return history{}, err
	}
	setup, err := l.store.Setup(name)
	if errors.Is(err, store.ErrNotFound) {
		// It has never started, so it has no runs to judge.
		return history{experiment: e, campaign: campaign, results: results.New(results.Rules{})}, nil
	} else if err != nil {
		return history{}, err
	}
	set, err := l.Results(e, setup.Environment, campaign.IgnoredFaults)
	return history{experiment: e, campaign: campaign, environment: &setup.Environment, legacy: setup.Legacy, results: set}, err
}

// judgedRuns reads the runs again, with their verdicts. Runs stored since the history was read are left out.
func (l *Library) judgedRuns(h history, withDetail bool) iter.Seq2[results.JudgedRun, error] {
	return func(yield func(results.JudgedRun, error) bool) {
		cursor := h.results.Cursor()
		for entry, err := range l.store.Runs(h.experiment.Name, withDetail) {
			if cursor.Done() {
				return
			}
			var run results.JudgedRun
			if err == nil {
				run, err = cursor.Judge(entry.Run, entry.Detail)
			}
			if !yield(run, err) || err != nil {
				return
			}
		}
	}
}

// Columns says what a campaign's runs hold.
type Columns struct {
	Params  []string         `json:"params"`
	Metric  string           `json:"metric"`
	Metrics []dataset.Metric `json:"metrics"`
	// Spellings has the sizes among the levels, as they were typed.
	Spellings dataset.Spellings `json:"spellings,omitempty"`
	// Pool is set if workers made the runs.
	Pool string `json:"pool,omitempty"`
}

// Runs streams a campaign's runs, rejected ones included.
func (l *Library) Runs(name string, withDetail bool) (Columns, iter.Seq2[results.JudgedRun, error], error) {
	h, err := l.history(name)
	if err != nil {
		return Columns{}, nil, err
	}
	e := h.experiment
	columns := Columns{Params: e.Space.Names(), Metric: e.Metric, Metrics: e.Metrics(), Spellings: e.Space.Spellings(), Pool: e.Pool()}
	return columns, l.judgedRuns(h, withDetail), nil
}

// Sketches returns the traces of each of a campaign's runs, in order, small enough to hold together.
func (l *Library) Sketches(name string) ([]sketch.Run, error) {
	l.sketching.Lock()
	defer l.sketching.Unlock()
	defer l.transfers.Begin()()
	sketches, err := l.store.Sketches(name)
	if errors.Is(err, store.ErrNotFound) {
		return nil, l.NotACampaign(name)
	}
	return sketches, err
}
