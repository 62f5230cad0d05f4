package campaign

import (
	"strings"
	"testing"

	"harness/internal/record"
)

// faultyAbove gives a fault to every run whose level of a is above a bound.
func faultyAbove(bound float64, kind record.FaultKind) Executor {
	return oneHost(func(t record.Trial) record.Run {
		run := smooth(t)
		if t.Config["a"].Float() > bound {
			run.Fault = &record.Fault{Kind: kind}
		}
		return run
	})
}

func TestCompletedCampaignClaimsOnlyWhatItMeasured(t *testing.T) {
	for want, bound := range map[string]float64{
		"every configuration was measured":                              4,
		"12 of 16 configurations were measured, 4 gave no accepted run": 3,
	} {
		if got := explainStop(complete(t, source("repeats: 1", ""), faultyAbove(bound, record.OutOfMemory))); got != want {
			t.Errorf("got %q, not %q", got, want)
		}
	}
}

func TestUnsteadyRunsAreWarnedOfAndFailNoCampaign(t *testing.T) {
	c := complete(t, source("max_failures: 1", ""), faultyAbove(2, record.NoSteadyMean))
	if said := strings.Join(warnings(c), "\n"); c.Samples != 8 || c.Abandoned != 8 || !strings.Contains(said, "24 of 48 runs found no mean") {
		t.Errorf("%+v: %s", c.Progress, said)
	}
}

func TestAdviceOnContentionNeedsNoCPULevels(t *testing.T) {
	c := record.Campaign{Progress: record.Progress{Runs: 3, Warned: map[record.WarningKind]int{record.Contended: 3}}}
	if said := warnings(c); len(said) != 1 || strings.Contains(said[0], "levels") || strings.Contains(said[0], "promised") {
		t.Error(said)
	}
}
