package evaluate

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/auto"
	"harness/internal/modeling/sampling"
	"harness/internal/quantity"
)

func table(values ...float64) dataset.Dataset {
	data := dataset.Dataset{Params: []string{"a"}}
	for i, value := range values {
		data.Samples = append(data.Samples, dataset.Sample{Config: dataset.Config{"a": dataset.Number(float64(i + 1))}, Mean: value})
	}
	return data
}

func run(t *testing.T, s Study) [][]Score {
	t.Helper()
	scores, err := s.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return scores
}

func alwaysTen(p modeling.Problem) (modeling.Surface, error) {
	return modeling.Surface{Predictions: slices.Repeat([]modeling.Prediction{{Value: 10, Low: 7, High: 13}}, len(p.Space))}, nil
}

func TestScoresCoverOnlyUnsampledConfigurations(t *testing.T) {
	target := table(999, 8, 14)
	first := func(_ modeling.Problem, _, _ []dataset.Config) (dataset.Config, error) {
		return target.Samples[0].Config, nil
	}
	study := Study{Target: target}
	got := study.compare([]modeling.Prediction{{}, {Value: 10, Low: 7, High: 13}, {Value: 10, Low: 7, High: 13}}, []int{1, 2})
	if got.rmse != math.Sqrt(10) || math.Abs(got.mape-50*(2.0/8+4.0/14)) > 1e-12 || got.coverage != 50 {
		t.Errorf("got %+v", got)
	}
	study = Study{Target: table(999, 8), Models: []Entrant{{Predict: alwaysTen}}, Budgets: []int{1}, Runs: 4, Choose: first}
	if diff := cmp.Diff(Score{RMSE: Statistic{2, 0}, MAPE: Statistic{25, 0}, Coverage: Statistic{100, 0}}, run(t, study)[0][0]); diff != "" {
		t.Error(diff)
	}
	if got := summarize([]float64{1, 3}); got != (Statistic{2, 1}) {
		t.Errorf("1 and 3: got %+v", got)
	}
}

func TestABatchIsChosenBeforeItsValuesAreSeen(t *testing.T) {
	var got [][2]int
	spy := func(p modeling.Problem, candidates, pending []dataset.Config) (dataset.Config, error) {
		got = append(got, [2]int{len(p.Samples), len(pending)})
		return candidates[0], nil
	}
	run(t, Study{Target: table(1, 5, 9, 20, 30, 7), Models: []Entrant{{Predict: alwaysTen}}, Budgets: []int{5}, Runs: 1, Choose: spy, Batch: 3})
	if diff := cmp.Diff([][2]int{{0, 0}, {0, 1}, {0, 2}, {3, 0}, {3, 1}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRowOrderChangesNoScore(t *testing.T) {
	study := Study{Target: table(1, 5, 9, 20, 30, 7), Models: []Entrant{{Predict: alwaysTen}}, Budgets: []int{2, 4}, Runs: 5}
	want := run(t, study)
	slices.Reverse(study.Target.Samples)
	if diff := cmp.Diff(want, run(t, study)); diff != "" {
		t.Error(diff)
	}
}

func TestUnsampledValuesChangeNoPrediction(t *testing.T) {
	next := func(p modeling.Problem, candidates, _ []dataset.Config) (dataset.Config, error) {
		advice, err := sampling.Next(p, sampling.Request{Candidates: candidates})
		return advice.Config, err
	}
	for _, choose := range []Chooser{nil, next} {
		var mutex sync.Mutex
		var seen []modeling.Problem
		var surfaces []modeling.Surface
		spy := func(p modeling.Problem) (modeling.Surface, error) {
			mutex.Lock()
			defer mutex.Unlock()
			s, err := auto.Predict(p)
			seen, surfaces = append(seen, p), append(surfaces, s)
			return s, err
		}
		study := Study{
			Legacy: []dataset.Dataset{table(1, 2, 4, 7, 9, 10, 11, 11)}, Target: table(2, 5, 8, 15, 17, 21, 22, 24),
			Models: []Entrant{{Predict: spy}}, Budgets: []int{3}, Runs: 1, Choose: choose,
		}
		before := run(t, study)
		for i, sample := range study.Target.Samples {
			if !slices.ContainsFunc(seen[0].Samples, func(s dataset.Sample) bool { return s.Config.Key() == sample.Config.Key() }) {
				study.Target.Samples[i].Mean *= 1000
			}
		}
		if after := run(t, study); after[0][0].RMSE.Mean < 100*before[0][0].RMSE.Mean {
			t.Errorf("the changed values were not scored: %v, then %v", before, after)
		}
		if diff := cmp.Diff(surfaces[0], surfaces[1], byText); diff != "" {
			t.Error(diff)
		}
	}
}

// byText compares warnings by what they say.
var byText = cmp.Transformer("text", error.Error)

func TestAClaimIsJudgedWhenItIsFirstMade(t *testing.T) {
	target := table(1, 1, 1, 11, 11)
	inOrder := func(p modeling.Problem, _, _ []dataset.Config) (dataset.Config, error) {
		return target.Samples[len(p.Samples)].Config, nil
	}
	from := func(samples int) Entrant {
		return Entrant{alwaysTen, func(p modeling.Problem, _ quantity.Fraction) (bool, error) { return len(p.Samples) >= samples, nil }}
	}
	scores := run(t, Study{Target: target, Models: []Entrant{from(2), from(3)}, Budgets: []int{2, 4}, Runs: 3, Choose: inOrder, TargetError: 0.1})
	got := []Claims{scores[0][0].Claims, scores[0][1].Claims, scores[1][0].Claims, scores[1][1].Claims}
	if diff := cmp.Diff([]Claims{{3, 0, 2}, {}, {3, 0, 2}, {3, 3, 3}}, got); diff != "" {
		t.Error(diff)
	}
}
