package main

import (
	"fmt"
	"strings"
	"testing"

	"harness/internal/campaign"
)

const echoing = `run: [sh, -c, 'test {{n}} != 9 || { echo nine is too many >&2; exit 1; }; echo {{n}}'], env: {KEY: hidden}, metrics: {n2: {regex: '(\d+)', direction: higher}}`

func TestAFinishedGridGrowsAndIsRepeatedElsewhere(t *testing.T) {
	t.Parallel()
	l, other := newLab(t), newLab(t)
	file := func(levels string, repeats int, more ...string) string {
		return l.experiment("grid", append(more, command(echoing), "metric: n2", "space: {n: ["+levels+"]}", fmt.Sprintf("measure: {repeats: %d}", repeats))...)
	}
	order := func(l *lab) (levels string) {
		for _, run := range l.runs("grid") {
			levels += run.Config["n"].String()
		}
		return levels
	}
	l.ctl("run", file("1, 2", 2))
	first := order(l)
	l.refused([]string{"run", file("1, 2", 2)}, "has completed", "more levels or repeats")
	l.refused([]string{"run", file("1, 2, 3", 2, "seed: 5")}, "seed was 0, and is now 5")
	if plan := decode[campaign.Plan](l, "plan", file("1, 2, 3", 2)); plan.KeptRuns != 4 || plan.Runs != 2 || plan.LikelyRuns != 2 || plan.MaxRuns != 2 {
		t.Errorf("%+v", plan)
	}
	if l.ctl("run", file("1, 2, 3", 2)); order(l) != first+"33" {
		t.Errorf("after %s it measured %s", first, order(l))
	}
	if s := decode[campaign.Status](l, "run", file("1, 2, 3", 3)); s.Runs != 9 || s.Samples != 3 {
		t.Errorf("%+v", s)
	}
	if _, warned, _ := l.try("compare", "grid", "--by", "n"); !strings.Contains(warned, "not interleaved") {
		t.Errorf("a level that came later passes for interleaved: %s", warned)
	}

	shown := l.ctl("show", "grid")
	other.ctl("run", other.write("shown.yaml", shown))
	l.ctl("delete", "grid", "--yes")
	l.ctl("run", file("1, 2, 3", 3))
	if again := other.ctl("show", "grid"); again != shown || order(other) != order(l) || other.ctl("export", "grid") != l.ctl("export", "grid") {
		t.Errorf("%s measured %s, and\n%s measured %s", shown, order(l), again, order(other))
	}
	if status := l.ctl("status", "grid"); !strings.Contains(status, "kind: command") || strings.Contains(status, "hidden") {
		t.Error(status)
	}
	if listed := l.table("list")[0]; listed["created"] == "" || listed["host"] == "" || listed.number("size") < 1000 {
		t.Error(listed)
	}

	l.refused([]string{"log", "grid"}, "no run of grid went wrong")
	l.ctl("run", file("1, 2, 3, 9", 3))
	if log := l.ctl("log", "grid"); !strings.Contains(log, "n=9") || !strings.Contains(log, "nine is too many") {
		t.Error(log)
	}
}
