package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"harness/internal/campaign"
	"harness/internal/hosttest"
	"harness/internal/record"
	"harness/internal/results"
)

func command(keys string) string { return "workload: {kind: command, " + keys + "}" }

const once = "measure: {repeats: 1}"

func TestKnownAnswers(t *testing.T) {
	l := newLab(t)
	l.ctl("run", l.experiment("writes", command("run: [dd, if=/dev/zero, of=out, bs=64K, count=256, oflag=direct]"), "space: {io: [4MiB/s, 16MiB/s]}", once))
	for _, r := range l.table("export", "writes") {
		hosttest.Near(t, "seconds for 16 MiB", r.number("seconds"), 16/r.number("io"), 0.12)
	}
	brief := decode[campaign.Status](l, "run", l.experiment("brief", command("run: [dd, if=/dev/zero, of=out, bs=256K, count=1, oflag=direct]"), "space: {io: [4MiB/s]}", once))
	if run := l.runs("brief")[0]; (run.Use.Write.MiBps() > 4.4) != (brief.Warned[record.Brief] == 1) {
		t.Errorf("%+v, with %q", run.Use, brief.Warnings)
	}
	// Wall time is compared with the same run's CPU time, since a noisy host does the same work at different speeds.
	l.ctl("run", l.experiment("spin", command(`run: [sh, -c, 'i=0; while [ $i -lt 600000 ]; do i=$((i+1)); done']`), "space: {cpu: [25%, 100%]}", once))
	slowdown := map[string]float64{}
	for _, r := range l.table("export", "spin", "--runs") {
		slowdown[r["cpu"]] = r.number("seconds") / r.number("cpu_seconds")
	}
	hosttest.Near(t, "the slowdown at 25%", slowdown["0.25"]/slowdown["1"], 4, 0.15)

	l.ctl("run", l.experiment("memory", command(`run: [dd, if=/dev/zero, of=/dev/null, "bs={{size}}", count=1]`), "space: {size: [64M]}", once))
	hosttest.Near(t, "peak MiB", l.table("export", "memory", "--metric", "peak_memory_mib")[0].number("peak_memory_mib"), 64, 0.1)
}

func TestWritesLeftInThePageCacheAreInvalid(t *testing.T) {
	l := newLab(t)
	l.ctl("run", l.experiment("buffered", command("run: [dd, if=/dev/zero, of=out, bs=1M, count=8, {if: sync, then: conv=fsync}]"),
		"space: {io_write: [8MiB/s], sync: [false, true]}", once))
	for _, r := range l.table("export", "buffered", "--runs") {
		if want := map[string]string{"false": "invalid", "true": "accepted"}[r["sync"]]; r["status"] != want {
			t.Errorf("%v", r)
		}
	}
	// Reading the file first gives it large folios, where the kernel has them.
	l.ctl("run", l.experiment("overwrites", command("run: [sh, -c, 'cksum data; for n in $(seq 60); do dd if=/dev/zero of=data bs=4K count=1 seek=${n}00 conv=notrunc,fsync; done']"),
		"hooks: {before_campaign: [dd, if=/dev/zero, of=data, bs=4M, count=8]}", "space: {io_write: [1MiB/s]}", once))
	l.refused([]string{"run", l.experiment("mapped", command("run: [fio, --name=data, --ioengine=mmap, --rw=write, --size=16M, --invalidate=0]"),
		"hooks: {before_campaign: [dd, if=/dev/zero, of=data.0.0, bs=4M, count=4]}", "space: {io_write: [1MiB/s]}", once)}, "fio wrote")
	l.refused([]string{"run", l.experiment("service",
		command("run: [sleep, '1'], service: {run: [sh, -c, 'sleep 0.5; head -c 20M /dev/zero > out; sleep 60'], ready: ['true']}"),
		"space: {io_write: [1MiB/s]}", once)}, "the service wrote 20")
}

func TestFailuresAreDistinctAndLeaveNothing(t *testing.T) {
	l := newLab(t)
	l.write("fail.sh", `#!/bin/sh
case $1 in
  exit) head -c 3000000 /dev/zero | tr '\0' x; echo last words >&2; exit 3;;
  timeout) setsid sleep 600 & sleep 600;;
  out_of_memory) dd if=/dev/zero of=/dev/null bs=200M count=1;;
  none) setsid sleep 600 & ;;
esac`)
	l.ctl("run", l.experiment("frail", command(`run: [./fail.sh, "{{how}}"], inputs: [fail.sh], timeout: 2s`),
		"space: {memory: [64MiB], how: [exit, timeout, out_of_memory, none]}", once))
	l.requireClean()
	for _, run := range l.runs("frail") {
		switch how := run.Config["how"].String(); {
		case how == "none" && run.Status == results.Accepted:
		case run.Status != results.Failed || string(run.Fault.Kind) != how:
			t.Errorf("%s gave %+v", how, run.Fault)
		case how == "exit" && (!strings.HasSuffix(run.Fault.Log, "last words") || len(run.Fault.Log) > 5000 || !strings.Contains(run.Reason, "status 3")):
			t.Errorf("%s, with %d bytes of output", run.Reason, len(run.Fault.Log))
		}
	}
}

func TestRepeatedFailuresStopTheCampaign(t *testing.T) {
	l := newLab(t)
	l.refused([]string{"run", l.experiment("broken", command(`run: [sh, -c, "echo no licence; exit 1"]`), "space: {n: [1, 2, 3, 4, 5, 6, 7, 8]}")},
		"5 runs in a row", "no licence")
	if s := l.status("broken"); s.State != record.Failed || s.Runs != 5 {
		t.Errorf("%+v", s)
	}
}

func TestResumeAfterAFailureMeasuresWhatFailed(t *testing.T) {
	l := newLab(t)
	licence := filepath.Join(l.dir, "licence")
	l.refused([]string{"run", l.experiment("mended", command("run: ['true']"), "space: {n: [1, 2]}", once, "hooks: {before_trial: {root: true, run: [cat, "+licence+"]}}")},
		"no run was accepted")
	l.write("licence", "")
	l.ctl("resume", "mended")
	if s := decode[campaign.Status](l, "watch", "mended"); s.Samples != 2 || s.Runs != 4 || s.Failed != 2 {
		t.Errorf("%+v", s)
	}
}

func TestRootHookRunsTheInputAsItWasSent(t *testing.T) {
	l := newLab(t)
	l.write("hook.sh", "#!/bin/sh\n")
	l.ctl("run", l.experiment("rewrite", command("run: [sh, -c, 'echo false >> hook.sh'], inputs: [hook.sh]"), "space: {cpu: [1]}", once,
		"hooks: {after_trial: {root: true, run: [./hook.sh]}}"))
}

func TestPatternThatMatchesNothingStopsAtTheFirstTrial(t *testing.T) {
	l := newLab(t)
	file := func(pattern string) string {
		return l.experiment("speed", command(`run: [echo, "speed: {{n}}"], metrics: {speed: {regex: '`+pattern+`', direction: higher}}`), "metric: speed", "space: {n: [7, 8]}", once)
	}
	l.refused([]string{"run", file(`rate: (\d+)`)}, "matches nothing", "speed: ")
	if runs := l.status("speed").Runs; runs != 1 {
		t.Errorf("it made %d runs", runs)
	}
	l.ctl("run", file(`speed: (\d+)`))
	for _, r := range l.table("export", "speed") {
		if r["speed"] != r["n"] {
			t.Error(r)
		}
	}
}

func TestDeletingACampaignSparesOtherInputs(t *testing.T) {
	l := newLab(t)
	l.write("own", "one campaign's")
	l.write("shared", "two campaigns'")
	l.ctl("run", l.experiment("first", command("run: ['true'], inputs: [own, shared]"), "space: {cpu: [1]}", once))
	l.ctl("run", l.experiment("second", command("run: ['true'], inputs: [shared]"), "space: {cpu: [1]}", once))
	l.write("data/inputs/upload-1", "on its way")
	l.ctl("delete", "first", "--yes")
	var kept []string
	paths, _ := filepath.Glob(l.data("inputs", "*"))
	for _, path := range paths {
		contents, _ := os.ReadFile(path)
		kept = append(kept, string(contents))
	}
	if got := strings.Join(kept, ", "); got != "two campaigns', on its way" {
		t.Errorf("the daemon keeps %s", got)
	}
}

func TestLevelsStayText(t *testing.T) {
	l := newLab(t)
	const level = `=a "b" $(touch pwned); 'c`
	l.write("expected", level)
	l.write("check.sh", `#!/bin/sh
[ $# = 1 ] && [ "$1" = "$(cat expected)" ] && [ "$TEXT" = "<$1>" ] && [ "$HARNESS_TEXT" = "$1" ] && [ -z "$SECRET" ] && [ "$(id -un)" = nobody ]`)
	l.ctl("run", l.experiment("text", command(`run: [./check.sh, "{{text}}"], env: {TEXT: "<{{text}}>"}, inputs: [check.sh, expected]`),
		"space:\n  text:\n  - '"+strings.ReplaceAll(level, "'", "''")+"'", once))
	for _, args := range [][]string{{"export", "text"}, {"export", "text", "--runs"}} {
		if cell := l.table(args...)[0]["text"]; cell != "'"+level {
			t.Errorf("%v gives %q", args, cell)
		}
	}
}

func TestHooksRunInOrderOutsideTheMeasurement(t *testing.T) {
	l := newLab(t)
	diary := filepath.Join(l.dir, "diary")
	note := func(text string) string { return `{root: true, run: [sh, -c, 'echo ` + text + ` >> ` + diary + `']}` }
	l.ctl("run", l.experiment("hooks",
		// Each trial sees what the hooks made, and nothing that an earlier trial did.
		command(`run: [sh, -c, 'test "$(cat made) $(cat level)" = "nobody {{n}}" && echo spoiled > made']`),
		"space: {cpu: [5%], n: [1]}", "measure: {repeats: 2}", "hooks:",
		"  before_campaign: [[sh, -c, 'id -un > made'], "+note("start $(id -un)")+"]",
		`  before_trial: [[sh, -c, 'echo {{n}} > level; dd if=/dev/zero of=/dev/null bs=100M count=1'], `+note("before")+"]",
		"  after_trial: "+note("after $(cat made)"), "  after_campaign: "+note("end")))
	if got, _ := os.ReadFile(diary); string(got) != "start root\nbefore\nafter spoiled\nbefore\nafter spoiled\nend\n" {
		t.Errorf("%q", got)
	}
	for _, run := range l.runs("hooks") {
		if run.Status != results.Accepted || run.Metrics["peak_memory_mib"] > 20 {
			t.Errorf("%+v", run)
		}
	}
	l.refused([]string{"run", l.experiment("bad-hook", command("run: ['true']"), "space: {cpu: [1]}", "hooks: {before_campaign: [sh, -c, 'echo why; false']}")},
		"before_campaign hook sh failed", "why")
}

func TestServiceIsLimitedAndItsClientIsNot(t *testing.T) {
	l := newLab(t)
	const spin = "while :; do :; done"
	l.ctl("run", l.experiment("service",
		command(`run: [sh, -c, 'test -e up && ! timeout 2 sh -c "`+spin+`"'], service: {run: [sh, -c, 'sleep 0.2; touch up; `+spin+`'], ready: [test, -e, up]}`),
		"space: {cpu: [20%]}", once))
	run := l.runs("service")[0]
	if hosttest.Near(t, "the service's cores", float64(run.Use.CPU), 0.2, 0.1); run.Status != results.Accepted || run.Use.HarnessCPU < 0.5 {
		t.Errorf("%+v", run)
	}
	l.refused([]string{"run", l.experiment("dead", command(`run: ['true'], service: {run: [sh, -c, 'echo no port; exit 2'], ready: ['false']}`), "space: {cpu: [1]}", once)},
		"the service died", "no port")
}

func TestCommandWithNoSpaceIsMeasuredInItsDirectory(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.ctl("run", l.experiment("plain", command(`run: [sh, -c, 'test "$0" = "$PWD" && cat "$0/made"', '{{dir}}'], metrics: {n: {regex: '(\d+)', direction: higher}}`),
		`hooks: {before_trial: [sh, -c, 'echo 7 >"$0/made"', '{{dir}}']}`, "metric: n"))
	if samples := l.table("export", "plain"); len(samples) != 1 || samples[0]["n"] != "7" || samples[0]["runs"] != "3" {
		t.Error(samples)
	}
	l.ctl("report", "plain", "--output", l.write("plain.html", ""))
}

func TestRootHookInDirRunsTheStoredInput(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	mark := l.write("mark", "")
	l.write("tidy.sh", "#!/bin/sh\necho stored >"+mark)
	l.ctl("run", l.experiment("tidy", command(`run: [sed, -i, s/stored/rewritten/, tidy.sh], inputs: [tidy.sh]`), once,
		`hooks: {after_trial: {root: true, run: ["{{dir}}/tidy.sh"]}}`))
	if ran, err := os.ReadFile(mark); string(ran) != "stored\n" {
		t.Errorf("root ran the %s script: %v", ran, err)
	}
}
