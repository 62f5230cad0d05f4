package main

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"harness/internal/browsertest"
	"harness/internal/campaign"
)

func TestPlanGivesTheLikelyRunsBeforeTheExtremes(t *testing.T) {
	t.Parallel()
	l := newDatabaseLab(t)
	file := func(sampling string) string {
		return l.experiment("guessed", tpccWorkload, "space: {cpu: [10%, 25%, 50%, 75%, 100%], connections: [1, 2, 3, 4, 6, 8]}", "sampling: "+sampling)
	}
	for _, c := range []struct {
		sampling, extremes string
		likely             int
	}{
		{"{strategy: grid}", "from 90 runs in ", 180},
		{"{strategy: mapping, target_error: 10%}", "only budget.time bounds", 50},
		{"{strategy: mapping, target_error: 10%, budget: {time: 2h}}", "from 4 runs in ", 50},
	} {
		plan, text := decode[campaign.Plan](l, "plan", file(c.sampling)), l.ctl("plan", file(c.sampling))
		_, rest, _ := strings.Cut(text, "likely time")
		if plan.LikelyRuns != c.likely || plan.LikelySeconds <= plan.MinSeconds || plan.LikelySeconds >= plan.MaxSeconds || !strings.Contains(rest, c.extremes) {
			t.Errorf("%s: %+v\n%s", c.sampling, plan, text)
		}
	}
}

func TestTheErrorsHistoryOutlivesARestartAndIsDrawn(t *testing.T) {
	l := newLab(t)
	file := l.experiment("falling", "metric: cost", "space: {a: [1, 2, 3, 4, 6, 8], b: [1, 2, 4, 8]}",
		command(`run: [sh, -c, 'sleep 0.1; echo cost $(({{a}} * (4 + {{b}})))'], metrics: {cost: {regex: 'cost (\d+)', direction: lower}}`),
		"sampling: {strategy: mapping, target_error: 10%}")
	printed, progress, ok := l.try("run", file)
	if !ok || !strings.Contains(progress, "; the target is 10%") || !strings.Contains(printed, "error over time") {
		t.Fatalf("%s\n%s", progress, printed)
	}
	before := l.status("falling")
	l.stop(syscall.SIGKILL)
	url := l.listen("127.0.0.1:0")
	history := l.status("falling").ErrorHistory
	if !slices.Equal(history, before.ErrorHistory) || history[len(history)-1].Estimated != *before.Model.EstimatedError {
		t.Errorf("%v became %v", before.ErrorHistory, history)
	}
	page := browsertest.Open(t, withPassword(url))
	page.Wait(shows("#error .target", "target 10%"))
	if drawn := browsertest.Eval[int](page, `document.querySelectorAll("#error .dot").length`); drawn != len(history) {
		t.Errorf("%d of %d estimates are drawn", drawn, len(history))
	}
	page.Screenshot("error-wide")
	page.Resize(390, 900)
	page.Wait("document.documentElement.scrollWidth <= 390")
	page.Screenshot("error-narrow")
}
