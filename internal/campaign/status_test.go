package campaign

import (
	"strings"
	"testing"

	"harness/internal/dataset"
	"harness/internal/record"
)

func TestCompletedCampaignClaimsOnlyWhatItMeasured(t *testing.T) {
	for want, failing := range map[string]float64{
		"every configuration was measured":                              0,
		"12 of 16 configurations were measured, 4 gave no accepted run": 4,
	} {
		s := simulate(t, source("repeats: 1", ""), func(config dataset.Config, seed uint64) record.Run {
			run := smooth(0)(config, seed)
			if config["a"].Float() == failing {
				run.Fault = &record.Fault{Kind: record.OutOfMemory}
			}
			return run
		}, nil)
		if got := explainStop(record.Campaign{StopReason: s.reason, Progress: s.ledger.progress(16)}); got != want {
			t.Errorf("got %q, not %q", got, want)
		}
	}
}

func TestUnsteadyRunsStayOutOfTheDatasetAndBlameNoHost(t *testing.T) {
	restless := func(config dataset.Config, seed uint64) record.Run {
		run := smooth(0)(config, seed)
		if config["a"].Float() > 2 {
			run.Fault = &record.Fault{Kind: record.NoSteadyMean, Reason: "it cycled"}
		}
		return run
	}
	s := simulate(t, source("", ""), restless, nil)
	p := s.ledger.progress(16)
	if p.Samples != 8 || p.Abandoned != 8 || p.Unsteady != 8*patience || p.Failed+p.Invalid != 0 {
		t.Errorf("%+v", p)
	}
	if said := strings.Join(warnings(record.Campaign{Progress: p}), "\n"); !strings.Contains(said, "24 of 48 runs found no mean") {
		t.Error(said)
	}
	replayed, failures := newLedger(s.experiment, 2), streaks{}
	for _, run := range s.runs {
		tally, verdict := replayed.record(run)
		if streak := failures.extend(run, tally); streak != 0 || (verdict == Verdict{Unsteady, "it cycled"}) != (run.Fault != nil) {
			t.Fatalf("%+v, in a streak of %d", verdict, streak)
		}
	}
}

func TestAdviceOnContentionNeedsNoCPULevels(t *testing.T) {
	c := record.Campaign{Progress: record.Progress{Runs: 3, Warned: map[record.WarningKind]int{record.Contended: 3}}}
	if said := warnings(c); len(said) != 1 || strings.Contains(said[0], "levels") || strings.Contains(said[0], "promised") {
		t.Error(said)
	}
}
