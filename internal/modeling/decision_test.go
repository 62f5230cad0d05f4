package modeling

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"harness/internal/dataset"
)

func at(cpu float64) dataset.Config { return dataset.Config{"cpu": dataset.Number(cpu)} }

func TestASampleOverrulesTheModel(t *testing.T) {
	p := Problem{Space: []dataset.Config{at(1), at(2), at(3), at(4)}, Samples: []dataset.Sample{
		{Config: at(2), Mean: 20, StdErr: 1, Runs: 5},
		{Config: at(3), Mean: 60, Runs: 1},
		{Config: at(4), Mean: 48, StdErr: 1, Runs: 5, BorrowedFrom: at(3)},
	}}
	guess := Prediction{50, 40, 55}
	want := []Option{
		{Config: at(1), Prediction: guess, Basis: Predicted},
		{Config: at(2), Prediction: Prediction{20, 17.868, 22.132}, Basis: Measured}, // Student's 95% point for 4 degrees is 2.132.
		{Config: at(3), Prediction: Prediction{60, 40, 60}, Basis: Measured},
		{Config: at(4), Prediction: Prediction{48, 40, 55}, Basis: Borrowed},
	}
	got := Options(p, Surface{Predictions: []Prediction{guess, guess, guess, guess}})
	if diff := cmp.Diff(want, got, cmpopts.EquateComparable(dataset.Value{}), cmpopts.EquateApprox(0, 1e-3)); diff != "" {
		t.Error(diff)
	}
}

func TestAServiceLevelIsJudgedOnTheCautiousEnd(t *testing.T) {
	options := []Option{{Config: at(1), Prediction: Prediction{10, 9, 11}, Basis: Measured}, {Config: at(2), Prediction: Prediction{12, 4, 20}, Basis: Predicted}}
	for _, level := range []ServiceLevel{{dataset.Higher, 9}, {dataset.Lower, 13}} {
		if got, err := level.Meeting(options); err != nil || len(got) != 1 || got[0].Value != 10 {
			t.Errorf("%s: got %v, %v", level, got, err)
		}
	}
	_, err := ServiceLevel{dataset.Higher, 11}.Meeting(options)
	if !errors.Is(err, ErrUnmet) || !strings.Contains(err.Error(), "nearest is cpu=1, with 9 ") || !strings.Contains(err.Error(), "measure cpu=2") {
		t.Errorf("got %v", err)
	}
}

func TestTheLevelThatAnErrorOffersIsMet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.Float64Range(-1e9, 1e9).Draw(t, "value")
		direction := rapid.SampledFrom([]dataset.Direction{dataset.Higher, dataset.Lower}).Draw(t, "direction")
		offered := understate(value, direction)
		if !(ServiceLevel{direction, offered}).MetBy(value) || !cmp.Equal(value, offered, cmpopts.EquateApprox(2e-4, 1e-300)) {
			t.Errorf("offered %v", offered)
		}
	})
}
