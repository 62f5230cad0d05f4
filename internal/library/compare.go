package library

import (
	"cmp"
	"errors"
	"fmt"

	"harness/internal/dataset"
	"harness/internal/modeling/compare"
	"harness/internal/record"
	"harness/internal/refusal"
	"harness/internal/results"
	"harness/internal/schedule"
)

func (l *Library) origin(h history, metric string) (origin compare.Origin, err error) {
	sampling := h.experiment.Sampling
	origin = compare.Origin{
		Environment: h.environment, Workload: h.campaign.Workload,
		Interleaved: !schedule.InSequence(sampling.Strategy, h.campaign.Goal) && !h.campaign.Widened,
	}
	if sampling.Strategy == record.Compare {
		origin.By, origin.Threshold = sampling.By, sampling.Threshold
		origin.Rounds, err = results.RoundsOf(metric, l.judgedRuns(h, false))
	}
	return origin, err
}

// Side is the stored facts as a comparison takes them.
func (s Stored) Side() compare.Side {
	return compare.Side{Data: s.Data(), Recipe: s.Recipe, Origin: s.Origin}
}

// Comparing is what makes a verdict on the dataset, unless the user says otherwise.
func (s Stored) Comparing() compare.Options {
	return compare.Options{Direction: cmp.Or(s.Direction, dataset.DirectionOf(s.Dataset.Metric)), Threshold: cmp.Or(s.Origin.Threshold, compare.DefaultThreshold)}
}

// Question asks how a dataset stands to another, or the levels of one of its parameters to the first.
// Only Name must be given for a campaign that compares.
type Question struct {
	Name, Against, By, Metric string
	compare.Options
}

// Compare answers a question about stored datasets.
func (l *Library) Compare(q Question) (compare.Result, error) {
	defer l.transfers.Begin()()
	stored, err := l.Dataset(q.Name, q.Metric)
	if err != nil {
		return compare.Result{}, err
	}
	usual, by := stored.Comparing(), cmp.Or(q.By, stored.Origin.By)
	options := compare.Options{Direction: cmp.Or(q.Direction, usual.Direction), Threshold: cmp.Or(q.Threshold, usual.Threshold)}
	var result compare.Result
	switch {
	case options.Direction == "":
		err = fmt.Errorf("nothing says whether more of %q is better; give a direction", stored.Dataset.Metric)
	case q.Against != "" && q.By != "", q.Against == "" && by == "":
		err = errors.New("name either a dataset to compare against, or a parameter to compare by")
	case q.Against == "":
		result, err = compare.Levels(stored.Side(), by, options)
	default:
		var baseline Stored
		if baseline, err = l.Dataset(q.Against, stored.Dataset.Metric); err != nil {
			return result, err
		}
		result, err = compare.Datasets(baseline.Side(), stored.Side(), options)
	}
	if err != nil {
		return result, refusal.BadInput(err)
	}
	return result, nil
}
