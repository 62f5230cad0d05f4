// Package verify says what tenants got when they ran together, and corrects a model's options by that.
// Of the project it imports dataset, modeling, record and results.
package verify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/record"
	"harness/internal/results"
)

// fewestRuns is what an interval takes.
const fewestRuns = 2

// Outcome is what became of a floor.
type Outcome string

const (
	// Held means that the whole 90% interval meets the floor, and Broken that none of it does.
	Held    Outcome = "held"
	Unclear Outcome = "unclear"
	Broken  Outcome = "broken"
)

// Floor is one that has been judged.
type Floor struct {
	record.Floor
	// Measured is nil for a metric that had no value.
	Measured *float64 `json:"measured"`
	Outcome  Outcome  `json:"outcome"`
}

// Share is what one tenant got.
type Share struct {
	record.Share
	// Measured is of the tenant's own metric, and Alone the same in an allocation with no other tenant. Either may be nil.
	Measured, Alone *modeling.Prediction
	// Metrics has each metric that two accepted runs gave, with its 90% interval.
	Metrics map[string]modeling.Prediction
	Floors  []Floor
	// Saturated says that it did not keep up with its arrival rate in a third of the runs or more, which leaves it no sample.
	Saturated bool
}

// Outcome is the worst of its floors', or "" if it has none.
func (s Share) Outcome() (worst Outcome) {
	order := []Outcome{Held, Unclear, Broken}
	for _, floor := range s.Floors {
		if slices.Index(order, floor.Outcome) > slices.Index(order, worst) {
			worst = floor.Outcome
		}
	}
	if s.Saturated {
		return Broken
	}
	return worst
}

// Interference is its value together over its value alone. It is not known unless both are, and are above zero.
func (s Share) Interference() (ratio float64, known bool) {
	if s.Measured == nil || s.Alone == nil || s.Measured.Value <= 0 || s.Alone.Value <= 0 {
		return 0, false
	}
	return s.Measured.Value / s.Alone.Value, true
}

// Allocation is what the tenants of one got.
type Allocation struct {
	Name   string
	Shares []Share
	// Total is nil without two accepted runs, and for tenants whose metrics cannot be added up.
	Total *modeling.Prediction
	// Rejection is the reason of the last run that was not accepted.
	Rejection string
	// Failure is that of the last run in which a tenant crashed, hung or the like. The runs that survived would flatter it.
	Failure string
	// together has the tenants' own metrics, in the order of the shares, for each accepted run that gave them all.
	together [][]float64
}

// Holds says that every tenant was measured, that none failed, and that every floor held.
func (a Allocation) Holds() bool {
	return a.Failure == "" && len(a.together) >= fewestRuns && !slices.ContainsFunc(a.Shares, func(s Share) bool { return s.Outcome() != "" && s.Outcome() != Held })
}

// WeightedTotal takes a weight for each share, and is not nil for an allocation that holds. It adds up each run
// before it takes the interval, because what one tenant loses in a run another may gain.
func (a Allocation) WeightedTotal(weights []float64) *modeling.Prediction {
	totals := make([]float64, len(a.together))
	for i, values := range a.together {
		totals[i] = floats.Dot(weights, values)
	}
	return interval(totals)
}

// Interference is the total together over the total alone, with its 90% interval. It is nil unless both are known and above zero.
func (a Allocation) Interference() *modeling.Prediction {
	var alone modeling.Prediction
	for _, share := range a.Shares {
		if share.Alone == nil {
			return nil
		}
		// Alike tenants have the same runs alone, so their errors go together.
		alone.Value, alone.High = alone.Value+share.Alone.Value, alone.High+share.Alone.High
	}
	if a.Total == nil || len(a.Shares) < 2 || a.Total.Value <= 0 || alone.Value <= 0 {
		return nil
	}
	ratio, spread := a.Total.Value/alone.Value, math.Exp(math.Hypot(a.Total.High/a.Total.Value-1, alone.High/alone.Value-1))
	return &modeling.Prediction{Value: ratio, Low: ratio / spread, High: ratio * spread}
}

// Judge has an entry for each of the tenancy's allocations.
func Judge(t record.Tenancy, runs []results.JudgedRun) (all []Allocation) {
	for _, planned := range t.Allocations {
		own := slices.DeleteFunc(slices.Clone(runs), func(run results.JudgedRun) bool {
			return run.Config[record.AllocationParameter].String() != planned.Name
		})
		all = append(all, judge(t, planned, own))
	}
	for _, a := range all {
		for i, share := range a.Shares {
			alone := slices.IndexFunc(all, func(other Allocation) bool {
				only := other.Shares[0]
				one, another := t.Tenant(only.Tenant), t.Tenant(share.Tenant)
				return len(other.Shares) == 1 && one.Campaign == another.Campaign && one.Metric == another.Metric && only.Config.Key() == share.Config.Key()
			})
			if alone >= 0 && len(a.Shares) > 1 {
				a.Shares[i].Alone = all[alone].Shares[0].Measured
			}
		}
	}
	return all
}

func judge(t record.Tenancy, planned record.Allocation, runs []results.JudgedRun) Allocation {
	a, values := Allocation{Name: planned.Name}, map[string][]float64{}
	saturated := map[string]int{}
	for _, run := range runs {
		for name, tenant := range run.Tenants {
			if tenant.Fault != nil && tenant.Fault.Kind == record.Saturated {
				saturated[name]++
			}
		}
		if run.Status == results.Failed {
			a.Failure = run.Reason
		}
		if run.Status != results.Accepted {
			a.Rejection = run.Reason
			continue
		}
		for metric, value := range run.Metrics {
			values[metric] = append(values[metric], value)
		}
		var own []float64
		for _, share := range planned.Shares {
			if value, found := run.Metrics[record.MetricOf(share.Tenant, t.Tenant(share.Tenant).Metric.Name)]; found {
				own = append(own, value)
			}
		}
		if len(own) == len(planned.Shares) {
			a.together = append(a.together, own)
		}
	}
	a.Total = interval(values[record.TotalMetric])
	for _, each := range planned.Shares {
		tenant := t.Tenant(each.Tenant)
		of := func(metric string) *modeling.Prediction {
			return interval(values[record.MetricOf(tenant.Name, metric)])
		}
		share := Share{Share: each, Measured: of(tenant.Metric.Name), Saturated: results.Saturates(saturated[tenant.Name], len(runs)), Metrics: map[string]modeling.Prediction{}}
		if share.Measured != nil {
			share.Metrics[tenant.Metric.Name] = *share.Measured
		}
		for _, floor := range tenant.Floors {
			judged := Floor{Floor: floor, Outcome: Unclear}
			if measured := of(floor.Metric); measured != nil {
				share.Metrics[floor.Metric], judged.Measured, judged.Outcome = *measured, &measured.Value, outcome(floor, *measured)
			}
			share.Floors = append(share.Floors, judged)
		}
		a.Shares = append(a.Shares, share)
	}
	return a
}

func interval(values []float64) *modeling.Prediction {
	if len(values) < fewestRuns {
		return nil
	}
	measured := modeling.Interval(dataset.Summarize(nil, values))
	if slices.Min(values) > 0 {
		measured.Low = max(measured.Low, 0)
	}
	return &measured
}

func outcome(floor record.Floor, measured modeling.Prediction) Outcome {
	level := modeling.ServiceLevel{Direction: floor.Direction, Value: floor.Value}
	switch low, high := level.MetBy(measured.Low), level.MetBy(measured.High); {
	case low && high:
		return Held
	case low || high:
		return Unclear
	}
	return Broken
}
