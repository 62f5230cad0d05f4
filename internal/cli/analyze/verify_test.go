package analyze

import (
	"testing"

	"harness/internal/dataset"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/verify"
	"harness/internal/record"
	"harness/internal/results"
)

func TestAShortfallIsJudgedOnTheTotalOfEachRun(t *testing.T) {
	metric := dataset.Metric{Name: "seconds", Direction: dataset.Lower}
	tenancy := record.Tenancy{
		Tenants:     []record.Tenant{{Name: "a", Metric: metric}, {Name: "b", Metric: metric}},
		Allocations: []record.Allocation{{Name: record.PackingAllocation, Shares: []record.Share{{Tenant: "a"}, {Tenant: "b"}}}},
	}
	// Each tenant scatters widely, and their sum is always 120.
	var runs []results.JudgedRun
	for _, a := range []float64{40, 80, 50, 70} {
		runs = append(runs, results.JudgedRun{Verdict: results.Verdict{Status: results.Accepted}, Run: record.Run{
			Config:  dataset.Config{record.AllocationParameter: dataset.Category(record.PackingAllocation)},
			Metrics: map[string]float64{"a.seconds": a, "b.seconds": 120 - a},
		}})
	}
	for _, c := range []struct {
		weight, predicted float64
		short             bool
	}{{1, 108, true}, {1, 110, false}, {1, 200, false}, {2, 140, true}, {2, 150, false}} {
		a := attempt{measured: &verify.Judge(tenancy, runs)[0]}
		a.Direction, a.WeightedTotal, a.Shares = dataset.Lower, c.predicted, []packing.Share{{Weight: c.weight}, {Weight: 1}}
		if a.fallsShort() != c.short {
			t.Errorf("%+v: measured %+v", c, a.weightedTotal())
		}
	}
}
