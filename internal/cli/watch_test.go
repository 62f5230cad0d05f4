package cli

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"harness/internal/campaign"
	"harness/internal/cli/output"
	"harness/internal/dataset"
	"harness/internal/hosttest"
	"harness/internal/record"
	"harness/internal/results"
)

// shown is what watch and then status print of a campaign that has made one run of a configuration, and is making another.
func shown(t *testing.T, config dataset.Config, spellings dataset.Spellings) string {
	t.Helper()
	status := campaign.Status{
		Campaign: record.Campaign{Name: "xz", State: record.Running, Metric: "seconds", Spellings: spellings},
		Current:  &campaign.Current{Config: config},
		LastRun: &results.JudgedRun{
			Number: 1, Verdict: results.Verdict{Status: results.Accepted},
			Run: record.Run{Config: config, Metrics: map[string]float64{"seconds": 2.5}},
		},
	}
	status.Runs, status.RunsLeft, status.Current.Phase = 1, 1, "measuring"
	sent, err := json.Marshal(status)
	hosttest.Must(t, err)
	var received campaign.Status
	hosttest.Must(t, json.Unmarshal(sent, &received))
	var out strings.Builder
	(&progress{out: &out}).show(received)
	cmd := &cobra.Command{}
	cmd.SetOut(&out)
	hosttest.Must(t, printStatus(cmd, output.Table, received))
	return out.String()
}

func TestProgressShowsASizeAsTyped(t *testing.T) {
	space := dataset.Space{{Name: "block", Levels: []dataset.Value{dataset.Number(128 << 20)}, Typed: []string{"128MB"}}}
	got := shown(t, space.Configs()[0], space.Spellings())
	if !strings.HasPrefix(got, "[1/2] block=128MB: 2.5 seconds\n") || !strings.Contains(got, "measuring block=128MB\n") {
		t.Errorf("got %s", got)
	}
}

func TestProgressWithNoSpaceNamesTheRun(t *testing.T) {
	got := shown(t, dataset.Config{}, nil)
	if !strings.HasPrefix(got, "[1/2] run 1: 2.5 seconds\ncampaign") || !strings.Contains(got, " measuring\n") {
		t.Errorf("got %s", got)
	}
}

func TestProgressShowsEachEstimateAndDriftOnce(t *testing.T) {
	var out strings.Builder
	p := &progress{out: &out}
	status := campaign.Status{Campaign: record.Campaign{State: record.Running, Goal: record.Goal{TargetError: 0.1}}}
	for _, point := range []record.ErrorPoint{{Runs: 2, Spent: time.Minute, Estimated: 31}, {Runs: 6, Spent: 3 * time.Minute, Estimated: 0.25}} {
		status.ErrorHistory = status.ErrorHistory.With(point)
		p.show(status)
		p.show(status)
	}
	status.Drifts = []record.Drift{{Before: 7, Change: -0.2}}
	p.show(status)
	p.show(status)
	const want = `estimated error over 100% after 1m0s; the target is 10%
estimated error 25.0% after 3m0s; the target is 10%
drift: the results of the host moved by -20% before run 7, so its earlier runs are set aside
`
	if out.String() != want {
		t.Errorf("got %s", &out)
	}
}
