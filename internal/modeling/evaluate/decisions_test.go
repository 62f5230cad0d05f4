package evaluate

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/packing"
	"harness/internal/modeling/recommend"
)

// decided scores a model that has sampled the last configuration, and believes the given values with no doubt.
func decided(t *testing.T, s Study, beliefs ...float64) errorsOfRun {
	t.Helper()
	var surface modeling.Surface
	for _, value := range beliefs {
		surface.Predictions = append(surface.Predictions, modeling.Prediction{Value: value, Low: value, High: value})
	}
	var result errorsOfRun
	if err := s.decide(t.Context(), modeling.Problem{Space: s.Target.Configs(), Samples: s.Target.Samples[len(beliefs)-1:]}, surface, &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestPackingLossIsJudgedOnTheTruth(t *testing.T) {
	for _, c := range []struct {
		direction      dataset.Direction
		truth, beliefs []float64
		loss           float64
	}{
		{dataset.Higher, []float64{10, 20, 40, 41}, []float64{10, 99, 40, 41}, 20}, // 20+20 against 10+40.
		{dataset.Higher, []float64{10, 20, 40, 41}, []float64{1, 2, 4, 41}, 0},
		{dataset.Lower, []float64{30, 25, 10, 9}, []float64{30, 1, 10, 9}, 25}, // 25+25 against 30+10.
	} {
		target := table(c.truth...)
		options := modeling.Options(modeling.Problem{Space: target.Configs(), Samples: target.Samples}, modeling.Surface{})
		ideal, err := packing.Solve(t.Context(), packing.Problem{
			Tenants: packing.Alike(2, options), Capacity: []packing.Resource{{Name: "a", Amount: 4}}, Direction: c.direction,
		})
		if err != nil {
			t.Fatal(err)
		}
		if got := decided(t, Study{Target: target, Ideal: &ideal}, c.beliefs...).packingLoss; got != c.loss {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestRecommendationsAreJudgedOnTheTruth(t *testing.T) {
	service := Service{Prices: recommend.Prices{{Name: "a", PerUnit: 1}}, Count: 5}
	// These get a=2, where a=1 would do; a=3, which falls short; the sample, rightly; and nothing.
	for _, value := range []float64{10, 35, 40, 99} {
		service.Levels = append(service.Levels, modeling.ServiceLevel{Direction: dataset.Higher, Value: value})
	}
	got := meanAdvice([]adviceSums{decided(t, Study{Target: table(10, 20, 30, 40), Service: &service}, 5, 20, 36, 40).advice})
	if diff := cmp.Diff(Advice{Answered: 75, Met: 50, FirstMet: 50, ExtraCost: 50}, got, cmpopts.EquateApprox(1e-12, 0)); diff != "" {
		t.Error(diff)
	}
}
