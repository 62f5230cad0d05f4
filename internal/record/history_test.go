package record

import (
	"slices"
	"testing"
	"time"
)

func TestAHistoryIsBoundedAndCoversTheWholeCampaign(t *testing.T) {
	const runs = 5000
	var history ErrorHistory
	for run := 1; run <= runs; run++ {
		history = history.With(ErrorPoint{Runs: run, Spent: time.Duration(run) * time.Second})
	}
	if len(history) != MaxErrorPoints || history[0].Runs != 1 || history[len(history)-1].Runs != runs {
		t.Fatalf("got %v", history)
	}
	for i, point := range history[1:] {
		if gap := point.Runs - history[i].Runs; gap > 3*runs/MaxErrorPoints {
			t.Errorf("a gap of %d runs before run %d", gap, point.Runs)
		}
	}
}

func TestAnEstimateFromTheSameRunsReplacesTheOldOneInACopy(t *testing.T) {
	old := ErrorHistory{{Runs: 10, Estimated: 0.3}}
	got := old.With(ErrorPoint{Runs: 10, Estimated: 0.2})
	if !slices.Equal(got, ErrorHistory{{Runs: 10, Estimated: 0.2}}) || old[0].Estimated != 0.3 {
		t.Errorf("got %v from %v", got, old)
	}
}
