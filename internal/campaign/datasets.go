package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/modeling/study"
	"harness/internal/record"
	"harness/internal/store"
)

// Stored is a dataset, with the space, legacy data and recipe of the campaign that filled it.
type Stored struct {
	Dataset dataset.Dataset  `json:"dataset"`
	Space   []dataset.Config `json:"space,omitempty"`
	// Levels is the experiment's parameters, with the levels that constraints and clues left out of Space.
	Levels dataset.Space `json:"levels,omitempty"`
	// Failed is the configurations that were given up with no accepted run.
	Failed []dataset.Config `json:"failed,omitempty"`
	// Pending is the configurations that must have more runs before the campaign judges its error by them.
	Pending []dataset.Config  `json:"pending,omitempty"`
	Legacy  []dataset.Dataset `json:"legacy,omitempty"`
	// Direction says which values of the metric are better.
	Direction dataset.Direction `json:"direction,omitempty"`
	// NoLimitReached says that there are accepted runs, and that none of them used up a limit.
	NoLimitReached bool `json:"no_limit_reached,omitempty"`
	study.Recipe
}

// Data is the stored facts as a study takes them.
func (s Stored) Data() study.Data {
	return study.Data{Target: s.Dataset, Space: s.Space, Levels: s.Levels, Failed: s.Failed, Pending: s.Pending, Legacy: s.Legacy}
}

// JudgedRun is a run with its place in the campaign, from 1, and its verdict.
type JudgedRun struct {
	Number int `json:"run"`
	Verdict
	record.Run
	record.Detail
}

// Columns says what a campaign's runs hold.
type Columns struct {
	Params  []string         `json:"params"`
	Metric  string           `json:"metric"`
	Metrics []dataset.Metric `json:"metrics"`
	// Pool is set if workers made the runs.
	Pool string `json:"pool,omitempty"`
}

// replay derives a ledger from the stored runs.
func (m *Manager) replay(e *experiment.Experiment, environment record.Environment, excuses record.IgnoredFaults) (*ledger, error) {
	l := newLedger(e, environment.Host.Cores)
	l.excuses = excuses
	for entry, err := range m.store.Runs(e.Name, false) {
		if err != nil {
			return nil, err
		}
		l.add(withinLimit(entry.Run))
	}
	for _, t := range l.started {
		t.judge(e.Measure.Repeats)
	}
	return l, nil
}

// history is a campaign as it stood when it was read.
type history struct {
	*ledger
	setup record.Setup
}

func (m *Manager) history(name string) (h history, err error) {
	_, e, err := m.experiment(name)
	if errors.Is(err, store.ErrNotFound) {
		return h, m.notACampaign(name)
	} else if err != nil {
		return h, err
	}
	if h.setup, err = m.store.Setup(name); errors.Is(err, store.ErrNotFound) {
		return history{ledger: newLedger(e, 0)}, nil
	} else if err != nil {
		return h, err
	}
	h.ledger, err = m.replay(e, h.setup.Environment, m.campaign(name).IgnoredFaults)
	return h, err
}

// judged reads the runs again, with their verdicts. Runs stored since the history was read are left out.
func (m *Manager) judged(h history, withDetail bool) iter.Seq2[JudgedRun, error] {
	return func(yield func(JudgedRun, error) bool) {
		number, seen := 0, map[*tally]int{}
		for entry, err := range m.store.Runs(h.experiment.Name, withDetail) {
			if number++; number > h.totals.Runs {
				return
			}
			t := h.byKey[entry.Config.Key()]
			if t == nil {
				yield(JudgedRun{}, cmp.Or(err, errors.New("the campaign was replaced while it was being read")))
				return
			}
			entry.Run = withinLimit(entry.Run)
			if !yield(JudgedRun{number, t.verdict(entry.Run, seen[t]), entry.Run, entry.Detail}, nil) {
				return
			}
			if entry.Fault == nil {
				seen[t]++
			}
		}
	}
}

// Runs streams a campaign's runs, rejected ones included.
func (m *Manager) Runs(name string, withDetail bool) (Columns, iter.Seq2[JudgedRun, error], error) {
	h, err := m.history(name)
	if err != nil {
		return Columns{}, nil, err
	}
	e := h.experiment
	return Columns{Params: e.Space.Names(), Metric: e.Metric, Metrics: e.Metrics(), Pool: e.Pool()}, m.judged(h, withDetail), nil
}

// Dataset summarises the accepted runs on one metric, or on the main one for "".
func (m *Manager) Dataset(name, metric string) (Stored, error) {
	if data, err := m.store.Imported(name); err == nil {
		_, err := chooseMetric(name, metric, data.Metric, []string{data.Metric})
		return Stored{Dataset: data}, err
	}
	h, err := m.history(name)
	if err != nil {
		return Stored{}, err
	}
	e := h.experiment
	if metric, err = chooseMetric(name, metric, e.Metric, e.MetricNames()); err != nil {
		return Stored{}, err
	}
	goal := m.campaign(name).Goal
	stored := Stored{
		Dataset: dataset.Dataset{Name: name, Params: e.Space.Names(), Metric: metric},
		Space:   e.Configs, Levels: e.Space, Failed: h.abandoned(), Direction: e.Direction(metric), Recipe: recipe(e, goal, metric),
	}
	if inSequence(e, goal) {
		stored.Pending = h.unfinished()
	}
	if stored.NoLimitReached, err = m.noLimitReached(h); err != nil {
		return Stored{}, err
	}
	samples := h.samples()
	if metric == e.Metric {
		stored.Legacy = h.setup.Legacy
		// A clue speaks of the campaign's own metric, and lends no other.
		samples = append(samples, borrow(e, h.samples)...)
	} else if samples, err = m.samplesOf(h, metric); err != nil {
		return Stored{}, err
	}
	stored.Dataset.Samples = samples
	return stored, nil
}

// unfinished is the configurations that have been begun and want more runs.
func (h history) unfinished() (configs []dataset.Config) {
	for _, t := range h.started {
		if t.wanted > 0 {
			configs = append(configs, t.config)
		}
	}
	return configs
}

// noLimitReached reads runs only until one was held back by a limit.
func (m *Manager) noLimitReached(h history) (bool, error) {
	accepted := false
	for run, err := range m.judged(h, false) {
		switch {
		case err != nil:
			return false, err
		case run.Status != Accepted:
		case run.Bottleneck != record.NoBottleneck && run.Bottleneck != record.HostCPU:
			return false, nil
		default:
			accepted = true
		}
	}
	return accepted, nil
}

// borrow is the values that clues lend, from samples that are read only if there are clues.
func borrow(e *experiment.Experiment, samples func() []dataset.Sample) []dataset.Sample {
	if e.Guidance == nil {
		return nil
	}
	return e.Guidance.Clues.Borrow(samples())
}

// samplesOf summarises the accepted runs on another metric than the campaign's.
func (m *Manager) samplesOf(h history, metric string) (samples []dataset.Sample, err error) {
	values, unsteady := map[*tally][]float64{}, map[*tally]int{}
	for run, err := range m.judged(h, false) {
		if err != nil {
			return nil, err
		}
		if value, ok := run.Metrics[metric]; ok && run.Status == Accepted {
			t := h.byKey[run.Config.Key()]
			values[t] = append(values[t], value)
			if run.Steady != nil && !*run.Steady {
				unsteady[t]++
			}
		}
	}
	for _, t := range h.started {
		if len(values[t]) > 0 {
			sample := dataset.Summarize(t.config, values[t])
			sample.Unsteady = unsteady[t]
			samples = append(samples, sample)
		}
	}
	return samples, nil
}

func chooseMetric(name, wanted, main string, all []string) (string, error) {
	if i := dataset.Index(all, cmp.Or(wanted, main)); i >= 0 {
		return all[i], nil
	}
	return "", refusal{ErrRefused, fmt.Errorf("%s has no metric %q; it has %s", name, wanted, strings.Join(all, ", "))}
}

// Import stores a dataset that was measured elsewhere.
func (m *Manager) Import(data dataset.Dataset) error {
	if err := cmp.Or(experiment.CheckName(data.Name), checkDataset(data)); err != nil {
		return refusal{ErrRefused, err}
	}
	defer m.transfers.begin()()
	err := m.store.Import(data)
	if errors.Is(err, store.ErrExists) {
		return nameTaken(data.Name)
	}
	return err
}

// checkDataset holds a dataset from a client to what the table reader guarantees.
func checkDataset(data dataset.Dataset) error {
	if data.Metric == "" || len(data.Params) == 0 || slices.Contains(data.Params, data.Metric) || len(data.Samples) == 0 || len(data.Samples) > dataset.MaxConfigurations {
		return fmt.Errorf("dataset %s needs a parameter, a separate metric, and from 1 to %d samples", data.Name, dataset.MaxConfigurations)
	}
	for _, sample := range data.Samples {
		lacks := func(param string) bool { _, ok := sample.Config[param]; return !ok }
		if len(sample.Config) != len(data.Params) || slices.ContainsFunc(data.Params, lacks) || sample.StdErr < 0 || sample.Runs < 0 || sample.Unsteady < 0 {
			return fmt.Errorf("dataset %s has a sample, %v, that does not fit its parameters, or has a negative std_err or count of runs", data.Name, sample.Config)
		}
	}
	return nil
}
