package main

import (
	"testing"

	"harness/internal/hosttest"
)

func TestWarmServerTakesEachRunsLimits(t *testing.T) {
	l := newDatabaseLab(t)
	l.ctl("run", "--detach", l.experiment("warm", tpccWorkload,
		"space: {cpu: [20%, 100%], io: [8MiB/s, 400MiB/s], connections: [4, 32], buffer_pool: [16MiB]}",
		"constraints: ['[cpu, io, connections] in [[0.2, 400, 4], [1, 8, 32]]']",
		"measure: {start: warm, warmup: 1s, duration: 2s, repeats: 2}"))
	l.awaitWindow("warm", 0)
	first := l.server()
	l.awaitWindow("warm", 2)
	if third := l.server(); third != first {
		t.Errorf("the server was process %d, and is now %d", first, third)
	}
	l.awaitWindow("warm", 3)
	l.ctl("pause", "warm")
	l.requireClean()

	runs := l.table("export", "warm", "--runs")
	for i, position := range []string{"1", "2", "3"} {
		r := runs[i]
		if r["failure"] != "" || r["status"] == "invalid" || r["boot_position"] != position ||
			r["boot"] != runs[0]["boot"] || (r.number("database_age") > 0) != (i > 0) {
			t.Errorf("run %v", r)
		}
		read, write := r.number("read_mibps"), r.number("write_mibps")
		switch {
		case r["cpu"] == "0.2":
			hosttest.Near(t, "cores used", r.number("cpu_used"), 0.2, 0.15)
		case max(read, write) > 8*1.25 || read+write < 8*0.85:
			t.Errorf("run %d reads %v MiB/s and writes %v, under limits of 8", i+1, read, write)
		}
	}
}
