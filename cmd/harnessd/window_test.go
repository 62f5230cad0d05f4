package main

import (
	"strings"
	"testing"

	"harness/internal/results"
	"harness/internal/steady"
)

func TestDefaultWindowEndsOnceItsMeanIsPrecise(t *testing.T) {
	l := newDatabaseLab(t)
	l.ctl("run", l.experiment("default", tpccWorkload, "space: {cpu: [25%]}", once))
	run := l.runs("default")[0]
	if run.Status != results.Accepted || !*run.Steady || run.TPCC.Seconds < steady.ShortestWindow.Seconds() || run.TPCC.NewOrders < 200 {
		t.Fatalf("%+v, with %+v", run.Verdict, run.TPCC)
	}
	// The trace and the counts cover one span, whether or not the window was reopened.
	if apart := run.Use.Span.Seconds() - run.TPCC.Seconds; apart < -0.5 || apart > 0.5 || run.Metrics["pool_miss_ratio"] == 0 {
		t.Errorf("the trace covers %v and the window %.1f s, with %v", run.Use.Span, run.TPCC.Seconds, run.Metrics)
	}
}

func TestRunWithNoTrustworthyMeanStaysOutOfTheDataset(t *testing.T) {
	t.Parallel()
	l := newDatabaseLab(t)
	for name, c := range map[string]struct {
		lines []string
		why   string
	}{
		"sparse":   {[]string{tpccWorkload, "space: {io: [256KiB/s], buffer_pool: [8MiB]}", "measure: {warmup: 0s, max_duration: 5s, repeats: 1}"}, "within the max_duration of 5s"},
		"thinking": {[]string{"workload: {kind: tpcc, think_time: true}", "space: {cpu: [100%]}", "measure: {warmup: 0s, duration: 3s, repeats: 1}"}, "waiting by their own choice"},
	} {
		l.refused([]string{"run", l.experiment(name, c.lines...)}, "no run was accepted", c.why)
		runs, s := l.table("export", name, "--runs"), l.status(name)
		if len(runs) != 1 || runs[0]["status"] != "unsteady" || !strings.Contains(runs[0]["reason"], c.why) || runs[0]["tpmC"] == "" || s.Unsteady != 1 || s.Samples != 0 {
			t.Errorf("%v, with %+v", runs, s.Progress)
		}
	}
}
