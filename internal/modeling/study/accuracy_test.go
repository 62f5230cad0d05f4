package study

import (
	"fmt"
	"testing"

	"harness/internal/dataset"
	"harness/internal/modeling/evaluate"
	"harness/internal/table"
)

// The bounds leave a tenth of room above what the model scores on these seeded draws.
func TestTheDefaultModelIsAccurateOnThePublishedTables(t *testing.T) {
	published := func(name string) dataset.Dataset {
		return must(table.ReadFile("../../../testdata/tables/"+name+".csv", table.ReadOptions{}))
	}
	for _, c := range []struct {
		legacy, target string
		samples        int
		mape, rmse     float64
	}{
		{"platform1", "platform2", 10, 14.2, 165},
		{"platform1", "platform3", 5, 11.3, 90},
		{"platform1", "platform3", 10, 9.7, 72},
	} {
		t.Run(fmt.Sprintf("%s to %s from %d", c.legacy, c.target, c.samples), func(t *testing.T) {
			t.Parallel()
			legacy := []dataset.Dataset{published(c.legacy)}
			model := must(New(Data{}, Recipe{})).Entrant()
			draws := evaluate.Study{Legacy: legacy, Target: published(c.target), Models: []evaluate.Entrant{model}, Budgets: []int{c.samples}, Runs: 8, Seed: 1}
			score := must(draws.Run(t.Context()))[0][0]
			if !(score.MAPE.Mean <= c.mape && score.RMSE.Mean <= c.rmse && score.Coverage.Mean >= 75 && score.Coverage.Mean <= 99) {
				t.Errorf("MAPE is %.1f%% (at most %v), RMSE %.1f (at most %v), and the 90%% intervals cover %.0f%%",
					score.MAPE.Mean, c.mape, score.RMSE.Mean, c.rmse, score.Coverage.Mean)
			}
		})
	}
}
