package analyze

import (
	"testing"

	"harness/internal/dataset"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/verify"
	"harness/internal/record"
	"harness/internal/results"
)

// measuredPair is two tenants that each scatter widely, and whose times always add up to total.
func measuredPair(total float64) *verify.Allocation {
	metric := dataset.Metric{Name: "seconds", Direction: dataset.Lower}
	tenancy := record.Tenancy{
		Tenants:     []record.Tenant{{Name: "a", Metric: metric}, {Name: "b", Metric: metric}},
		Allocations: []record.Allocation{{Name: record.PackingAllocation, Shares: []record.Share{{Tenant: "a"}, {Tenant: "b"}}}},
	}
	var runs []results.JudgedRun
	for _, a := range []float64{40, 80, 50, 70} {
		runs = append(runs, results.JudgedRun{Verdict: results.Verdict{Status: results.Accepted}, Run: record.Run{
			Config:  dataset.Config{record.AllocationParameter: dataset.Category(record.PackingAllocation)},
			Metrics: map[string]float64{"a.seconds": a, "b.seconds": total - a},
		}})
	}
	return &verify.Judge(tenancy, runs)[0]
}

// attemptAt120 weighs the first tenant as given, and the second by 1.
func attemptAt120(weight float64) attempt {
	a := attempt{measured: measuredPair(120)}
	a.Direction, a.Shares = dataset.Lower, []packing.Share{{Weight: weight}, {Weight: 1}}
	return a
}

func TestAShortfallIsJudgedOnTheTotalOfEachRun(t *testing.T) {
	for _, c := range []struct {
		weight, predicted float64
		short             bool
	}{{1, 108, true}, {1, 110, false}, {1, 200, false}, {2, 140, true}, {2, 150, false}} {
		a := attemptAt120(c.weight)
		if a.WeightedTotal = c.predicted; a.fallsShort() != c.short {
			t.Errorf("%+v: measured %+v", c, a.weightedTotal())
		}
	}
}

func TestAPackingLosesOnlyToAnEqualThatIsSurelyBetter(t *testing.T) {
	for _, c := range []struct {
		weight, equal float64
		loses         bool
	}{{1, 110, true}, {1, 130, false}, {2, 110, false}, {2, 85, true}} {
		a := attemptAt120(c.weight)
		if a.equal = measuredPair(c.equal); a.losesToEqual() != c.loses {
			t.Errorf("%+v: measured %+v", c, a.weightedTotal())
		}
	}
}
