package main

import (
	"strings"
	"testing"

	"harness/internal/campaign"
	"harness/internal/record"
)

const clues = `CLUE TOO-SMALL
ACTION Prune
CONDITION () { threads < 2 }

CLUE INCLUSIVE
ACTION Cache_Equivalence(8)
CONDITION (a, b) { a.name = 'upper' and b.name = 'lower' }
`

func TestCluesSpareConfigurationsUnderEveryStrategy(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.write("caches.templates", clues)
	file := func(name, sampling string) string {
		return l.experiment(name, command(`run: [sh, -c, 'echo $(({{threads}} * (20 + ({{upper}} > {{lower}} ? {{upper}} : {{lower}}))))'], metrics: {speed: {regex: '(\d+)', direction: higher}}`),
			"metric: speed", "space: {threads: [1, 2, 3, 4, 5, 6], upper: [4, 8, 16], lower: [1, 2]}", once, "sampling: {"+sampling+"}")
	}
	// Of 36, one thread prunes 6, and an upper cache of 16 makes 5 pairs equivalent.
	grid := file("grid", "templates: caches.templates")
	if plan := decode[campaign.Plan](l, "plan", grid); plan.Pruned != 6 || plan.Borrowed != 5 || plan.Runs != 25 || plan.SavedRuns != 11 {
		t.Errorf("%+v", plan)
	}
	if s := decode[campaign.Status](l, "run", grid); s.Runs != 25 || s.Borrowed != 5 || s.StopReason != record.AllMeasured {
		t.Errorf("%+v", s)
	}
	rows, borrowed := l.table("export", "grid"), 0
	for _, r := range rows {
		if r["borrowed_from"] != "" {
			borrowed++
		}
		if r.number("speed") != r.number("threads")*(20+r.number("upper")) || r.number("threads") < 2 || r["borrowed_from"] != "" && r["upper"] != "16" {
			t.Error(r)
		}
	}
	if len(rows) != 30 || borrowed != 5 {
		t.Errorf("%d rows, %d borrowed", len(rows), borrowed)
	}

	l.ctl("templates", "import", l.write("caches.templates", clues), "--name", "caches")
	short := decode[campaign.Status](l, "run", file("learned", "strategy: ensemble, templates: caches, target_error: 10%, budget: {samples: 4}"))
	done := decode[campaign.Status](l, "run", file("learned", "strategy: ensemble, templates: caches, target_error: 10%"))
	if short.Runs != 4 || done.StopReason != record.TargetMet || done.Runs >= 25 || len(done.Model.Winners) == 0 {
		t.Errorf("%+v, then %+v, %+v", short, done, done.Model)
	}
	surface := l.table("predict", "--samples", "learned", "--technique", "ensemble")
	for _, r := range surface {
		if want := r.number("threads") * (20 + r.number("upper")); len(surface) != 30 || r.number("predicted") < 0.8*want || r.number("predicted") > 1.2*want {
			t.Errorf("%v, not %v", r, want)
		}
	}

	l.refused([]string{"plan", file("bad", "templates: absent")}, "neither a file nor stored")
	for want, text := range map[string]string{"prune all 36": strings.Replace(clues, "< 2", "< 9", 1), "line 3": strings.Replace(clues, "threads", "treads", 1)} {
		l.write("bad.templates", text)
		l.refused([]string{"plan", file("bad", "templates: bad.templates")}, want)
	}
}
