package main

import (
	"strings"
	"testing"

	"harness/internal/results"
)

// One connection serves 100 of these a second.
const tenMilliseconds = "SELECT 1;\n\\sleep :pause ms\n"

func TestAnOpenLoopIsMeasuredUntilItSaturates(t *testing.T) {
	t.Parallel()
	l := newDatabaseLab(t)
	l.write("wait.sql", tenMilliseconds)
	l.ctl("run", l.experiment("open", "workload: {kind: sql, scripts: wait.sql, connections: 1, variables: {pause: 10}}",
		"space: {rate: [10/s, 20/s, 300/s]}", "measure: {warmup: 0s, duration: 3s, repeats: 1}"))
	for _, run := range l.runs("open") {
		latency, timed := run.Metrics["wait.latency_mean_ms"]
		if saturated := run.Config["rate"].Float() > 100; saturated != (run.Status == results.Saturated) || saturated == timed || timed && latency < 10 {
			t.Errorf("%v is %s, with %v: %s", run.Config, run.Status, run.Metrics, run.Reason)
		}
	}
	exported := l.write("open.csv", l.ctl("export", "open", "--metric", "tps", "--metric", "latency_p95_ms", "--format", "csv"))
	for _, data := range []string{"open", exported} {
		rows := l.table("recommend", "--samples", data, "--require", "latency_p95_ms<=5000", "--require", "tps>=1")
		if len(rows) != 1 || rows[0]["rate"] != "20" || rows[0].number("tps") < 10 {
			t.Errorf("%s holds %v", data, rows)
		}
		for _, row := range l.table("predict", "--samples", data, "--metric", "latency_p95_ms") {
			if saturated := row["rate"] == "300"; saturated != (row["saturated"] == "yes") || saturated != (row["predicted"] == "") {
				t.Errorf("%s predicts %v", data, row)
			}
		}
	}
}

func TestAMistakeInAScriptEndsTheCampaignBeforeAnyTrial(t *testing.T) {
	t.Parallel()
	l := newDatabaseLab(t)
	file := l.experiment("wrong", "workload: {kind: sql, scripts: a.sql}", "space: {pause: [1, 2]}")
	l.write("a.sql", "SELECT 1;\n\\sleep :paws ms")
	l.refused([]string{"plan", file}, "a.sql, line 2: :paws has no value")
	l.write("a.sql", "SELECT 1;")
	l.refused([]string{"plan", file}, "no script uses :pause")
	l.write("a.sql", tenMilliseconds+"SELECT * FROM nowhere;")
	l.refused([]string{"run", file}, "a.sql, line 3: ", "nowhere")
	if status := l.status("wrong"); status.Runs != 0 || !strings.Contains(status.Message, "a.sql, line 3") {
		t.Errorf("%d runs: %s", status.Runs, status.Message)
	}
}
