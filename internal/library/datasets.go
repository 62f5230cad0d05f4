package library

import (
	"cmp"
	"fmt"
	"strings"

	"harness/internal/dataset"
	"harness/internal/modeling/compare"
	"harness/internal/modeling/study"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/refusal"
	"harness/internal/results"
	"harness/internal/schedule"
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
	Pending []dataset.Config `json:"pending,omitempty"`
	// Utilisations and Unclaimed are as in study.Data.
	Utilisations []dataset.Sample  `json:"utilisations,omitempty"`
	Unclaimed    quantity.Fraction `json:"unclaimed_target,omitempty"`
	Legacy       []dataset.Dataset `json:"legacy,omitempty"`
	// Direction says which values of the metric are better.
	Direction dataset.Direction `json:"direction,omitempty"`
	// NoLimitReached says that there are accepted runs, and that none of them used up a limit.
	NoLimitReached bool `json:"no_limit_reached,omitempty"`
	// Origin is empty for an imported dataset.
	Origin compare.Origin `json:"origin,omitzero"`
	study.Recipe
}

// Data is the stored facts as a study takes them.
func (s Stored) Data() study.Data {
	return study.Data{
		Target: s.Dataset, Space: s.Space, Levels: s.Levels, Failed: s.Failed, Pending: s.Pending,
		Utilisations: s.Utilisations, Unclaimed: s.Unclaimed, Legacy: s.Legacy,
	}
}

// Dataset returns an imported dataset, or summarises a campaign's accepted runs. It takes one metric, or the main one for "".
func (l *Library) Dataset(name, metric string) (Stored, error) {
	if data, err := l.store.Imported(name); err == nil {
		_, err := chooseMetric(name, metric, data.Metric, []string{data.Metric})
		return Stored{Dataset: data}, err
	}
	h, err := l.history(name)
	if err != nil {
		return Stored{}, err
	}
	e := h.experiment
	metric, err = chooseMetric(name, metric, e.Metric, e.MetricNames())
	if err != nil {
		return Stored{}, err
	}
	samples, err := l.samples(h, metric)
	if err != nil {
		return Stored{}, err
	}
	stored := Stored{
		Dataset:      dataset.Dataset{Name: name, Params: e.Space.Names(), Metric: metric, Samples: samples},
		Space:        e.Configs,
		Levels:       e.Space,
		Failed:       h.results.Abandoned(),
		Utilisations: h.results.Utilisations(),
		Direction:    e.Direction(metric),
		Recipe:       Recipe(e, h.campaign.Goal, metric),
	}
	for _, u := range stored.Utilisations {
		if u.Mean > 1 {
			stored.Dataset.Saturated = append(stored.Dataset.Saturated, u.Config)
		}
	}
	if metric == e.Metric {
		stored.Legacy = h.legacy
	}
	if schedule.InSequence(e.Sampling.Strategy, h.campaign.Goal) {
		stored.Pending = h.results.Unfinished()
	}
	if e.Measure.Repeats.ByModel && h.campaign.StopReason != record.TargetMet {
		stored.Unclaimed = stored.TargetError
	}
	if stored.Origin, err = l.origin(h, metric); err != nil {
		return Stored{}, err
	}
	stored.NoLimitReached, err = results.NoLimitReached(l.judgedRuns(h, false))
	return stored, err
}

// samples has borrowed values only for the campaign's own metric, as a clue speaks of no other.
func (l *Library) samples(h history, metric string) ([]dataset.Sample, error) {
	if metric != h.experiment.Metric {
		return h.results.SamplesOf(metric, l.judgedRuns(h, false))
	}
	samples := h.results.Samples()
	if guidance := h.experiment.Guidance; guidance != nil {
		samples = append(samples, guidance.Clues.Borrow(samples)...)
	}
	return samples, nil
}

func chooseMetric(name, wanted, main string, all []string) (string, error) {
	if i := dataset.Index(all, cmp.Or(wanted, main)); i >= 0 {
		return all[i], nil
	}
	return "", refusal.BadInput(fmt.Errorf("%s has no metric %q; it has %s", name, wanted, strings.Join(all, ", ")))
}
