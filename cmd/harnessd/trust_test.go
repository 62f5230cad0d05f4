package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"harness/internal/campaign"
	"harness/internal/hosttest"
	"harness/internal/record"
	"harness/internal/results"
)

// public makes a folder outside the data directory that a workload can read.
func public(t *testing.T) string {
	dir := hosttest.Dir(t)
	hosttest.Must(t, os.Chmod(dir, 0o755))
	return dir
}

// install replaces a file as a build does.
func install(t *testing.T, path, contents string) {
	t.Helper()
	hosttest.Must(t, os.WriteFile(path+".new", []byte(contents), 0o755))
	hosttest.Must(t, os.Rename(path+".new", path))
}

func printing(number int) string { return fmt.Sprintf("#!/bin/sh\necho %d\n", number) }

const printedNumber = `, metrics: {m: {regex: '(\d+)', direction: higher}}`

func (l *lab) requireAccepted(name string, count int, m float64) {
	l.Helper()
	runs := l.runs(name)
	if len(runs) != count || slices.ContainsFunc(runs, func(run results.JudgedRun) bool { return run.Fault != nil || run.Metrics["m"] != m }) {
		for _, run := range runs {
			l.Logf("%v: %+v", run.Metrics, run.Fault)
		}
		l.Errorf("%s does not have %d runs of %v", name, count, m)
	}
}

func TestRebuiltProgramIsRefused(t *testing.T) {
	l, dir := newLab(t), public(t)
	program := filepath.Join(dir, "program")
	install(t, filepath.Join(dir, "wrapper"), "#!/bin/sh\nexec "+program+"\n")
	for name, c := range map[string]struct{ run, hooks string }{
		"direct":      {run: "[" + program + "]"},
		"shell":       {run: "[sh, -c, 'cd " + dir + " && ./program']"},
		"interpreted": {run: "[sh, -c, 'cd " + dir + " && . ./program']"},
		"wrapped":     {run: "[" + dir + "/wrapper]"},
		"built":       {run: "[./copy]", hooks: "hooks: {before_campaign: [sh, -c, 'cp " + program + " copy']}"},
	} {
		install(t, program, printing(100))
		l.ctl("run", l.experiment(name, command("run: "+c.run+printedNumber), "metric: m", "space: {n: [1, 2]}", once, c.hooks, "sampling: {strategy: random, budget: {samples: 1}}"))
		more := l.experiment(name, command("run: "+c.run+printedNumber), "metric: m", "space: {n: [1, 2]}", once, c.hooks, "sampling: {strategy: random, budget: {samples: 2}}")
		install(t, program, printing(900))
		l.refused([]string{"run", more}, program+" has changed")
		l.requireAccepted(name, 1, 100)
		// A build that makes the same bytes changes nothing.
		install(t, program, printing(100))
		l.ctl("run", more)
		l.requireAccepted(name, 2, 100)
	}
}

func TestLinkToAnotherReleaseIsRefused(t *testing.T) {
	l, dir := newLab(t), public(t)
	release := func(number int) {
		install(t, fmt.Sprint(dir, "/", number), printing(number))
		hosttest.Must(t, os.Symlink(fmt.Sprint(number), dir+"/next"))
		hosttest.Must(t, os.Rename(dir+"/next", dir+"/current"))
	}
	file := func(samples int) string {
		return l.experiment("linked", command("run: [sh, -c, 'sh "+dir+"/current; true']"+printedNumber), "metric: m", "space: {n: [1, 2]}", once,
			fmt.Sprintf("sampling: {strategy: random, budget: {samples: %d}}", samples))
	}
	release(100)
	l.ctl("run", file(1))
	release(900)
	l.refused([]string{"run", file(2)}, dir+"/current has changed")
}

// process waits for a process of the workload with this name.
func (l *lab) process(name string) (pid int) {
	l.Helper()
	hosttest.Await(l, "a process named "+name, func() bool {
		return slices.ContainsFunc(l.workers(), func(candidate int) bool {
			comm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", candidate))
			pid = candidate
			return string(comm) == name+"\n"
		})
	})
	return pid
}

func TestProgramRebuiltDuringACampaignStopsIt(t *testing.T) {
	l, program := newLab(t), filepath.Join(public(t), "program")
	// The second trial lasts until the test ends its sleep.
	const script = "#!/bin/sh\n[ -e second ] && sleep 3600 2>/dev/null\necho %d\n"
	install(t, program, fmt.Sprintf(script, 100))
	count := filepath.Join(l.dir, "count")
	l.ctl("run", "--detach", l.experiment("live", command("run: ["+program+"]"+printedNumber), "metric: m", "space: {n: [1]}", "measure: {repeats: 3}",
		"hooks: {before_trial: {root: true, run: [sh, -c, 'echo >> "+count+"; [ $(wc -l < "+count+") != 2 ] || touch second']}}"))
	sleeper := l.process("sleep")
	install(t, program, fmt.Sprintf(script, 900))
	hosttest.Must(t, syscall.Kill(sleeper, syscall.SIGTERM))
	l.refused([]string{"watch", "live"}, program+" has changed")
	if runs := l.runs("live"); len(runs) != 2 || runs[1].Status != results.Invalid || !strings.Contains(runs[1].Reason, "changed during the run") {
		t.Errorf("%+v", runs)
	}
}

func TestMendedProgramAndOwnOutputAreNoChange(t *testing.T) {
	l, dir := newLab(t), public(t)
	hosttest.Must(t, os.Chmod(dir, 0o777))
	program := filepath.Join(dir, "program")
	install(t, program, "#!/bin/sh\nexit 1\n")
	l.refused([]string{"run", l.experiment("mended", command("run: ["+program+", "+dir+"/built]"+printedNumber), "metric: m", "space: {n: [1, 2]}", once,
		"hooks: {before_trial: {root: true, run: [sh, -c, 'echo {{n}} > "+dir+"/level']}}")}, "no run was accepted")
	install(t, program, "#!/bin/sh\ncd "+dir+" && cat level >> log && cat log >&2 && echo \"#!$HARNESS_N\" > $1 && chmod +x $1 && echo 7\n")
	l.ctl("resume", "mended")
	if s := decode[campaign.Status](l, "watch", "mended"); s.Accepted != 2 {
		t.Errorf("%+v", s)
	}
}

func TestWorkerWithARebuiltProgramTakesNoTrials(t *testing.T) {
	t.Parallel()
	r, program := newRack(t), filepath.Join(public(t), "program")
	r.join("rack", "a")
	file := func(samples int) string {
		return r.experiment("pooled", "workers: {pool: rack}", command("run: ["+program+"]"+printedNumber), "metric: m", "space: {n: [1, 2]}", once,
			fmt.Sprintf("sampling: {strategy: random, budget: {samples: %d}}", samples))
	}
	install(t, program, printing(100))
	r.ctl("run", file(1))
	install(t, program, printing(900))
	r.ctl("run", "--detach", file(2))
	r.awaitStatus("pooled", "the worker refused", func(s campaign.Status) bool {
		return strings.Contains(strings.Join(s.Warnings, "\n"), program+" has changed")
	})
	r.ctl("cancel", "pooled")
	r.requireAccepted("pooled", 1, 100)
}

func TestEveryTrialFindsTheSameDirectory(t *testing.T) {
	l := newLab(t)
	l.ctl("run", l.experiment("fresh",
		command(`run: [sh, -c, 'cat a linked >&2 && test a -ef twin && test $(stat -c %b holes) = 0 && test $(cat linked) = 1 && cat a;
    mv a t; mv b a; mv t b; echo 2 > linked; chmod 000 .']`+printedNumber),
		"metric: m", "space: {n: [1]}", "measure: {repeats: 4}",
		`hooks: {before_campaign: [sh, -c, 'echo 1 > a; echo 2 > b; touch -r a b; ln a twin; truncate -s 1G holes; echo 1 > c; ln -s "$PWD/c" linked']}`))
	l.requireAccepted("fresh", 4, 1)
}

func TestRootHookFollowsNoLinkThatTheProgramLeft(t *testing.T) {
	l, dir := newLab(t), public(t)
	install(t, dir+"/precious", "kept")
	l.ctl("run", l.experiment("links",
		command(`run: [sh, -c, 'ln -s `+dir+`/precious file; ln -s `+dir+`/new absent; ln -s `+dir+` folder; ln -s own chained; echo 1 > result; ln -s result latest']`),
		"space: {n: [1]}", once, "hooks:", "  before_campaign: [ln, -s, "+dir+"/own, own]",
		"  after_trial: {root: true, run: [sh, -c, 'cat latest > own; mkdir -p folder; for f in file absent folder/new chained; do echo spoiled >> $f; done']}"))
	for name, want := range map[string]string{"precious": "kept", "new": "", "own": "1\n"} {
		if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s holds %q", name, got)
		}
	}
}

func TestStalledRunIsInvalid(t *testing.T) {
	l := newLab(t)
	for name, says := range map[string]string{"daemon": "the daemon stalled", "program": "was stopped"} {
		l.ctl("run", "--detach", l.experiment(name, command("run: [sh, -c, 'sleep 3600; true']"), "space: {n: [1]}", once))
		sleeper := l.process("sleep")
		l.awaitWindow(name, 0)
		stopped := map[string]int{"daemon": l.daemon.Process.Pid, "program": sleeper}[name]
		hosttest.Must(t, syscall.Kill(stopped, syscall.SIGSTOP))
		time.Sleep(time.Second)
		hosttest.Must(t, syscall.Kill(sleeper, syscall.SIGTERM))
		_ = syscall.Kill(stopped, syscall.SIGCONT) // The sleeper may have gone.
		l.refused([]string{"watch", name}, says)
		if run := l.runs(name)[0]; run.Status != results.Invalid {
			t.Errorf("%s: %+v", name, run)
		}
	}
}

func TestStalledWindowOfADatabaseIsInvalid(t *testing.T) {
	t.Parallel()
	l := newDatabaseLab(t)
	l.ctl("run", "--detach", l.experiment("stalled", tpccWorkload, "space: {cpu: [50%]}", "measure: {warmup: 0s, duration: 3s, repeats: 1}"))
	l.awaitWindow("stalled", 0)
	hosttest.Must(t, l.daemon.Process.Signal(syscall.SIGSTOP))
	time.Sleep(time.Second)
	hosttest.Must(t, l.daemon.Process.Signal(syscall.SIGCONT))
	l.refused([]string{"watch", "stalled"}, "the daemon stalled")
}

func TestReadsOutsideTheDirectoryAreThrottledOrInvalid(t *testing.T) {
	l, onDisk := newLab(t), filepath.Join(public(t), "data")
	inMemory, err := os.MkdirTemp("/dev/shm", "harness-test-")
	hosttest.Must(t, err)
	t.Cleanup(func() { os.RemoveAll(inMemory) })
	hosttest.Must(t, os.Chmod(inMemory, 0o777))
	for _, path := range []string{onDisk, inMemory + "/data"} {
		install(t, path, strings.Repeat("x", 4<<20))
	}
	const limit = "space: {io_read: [16MiB/s]}"
	l.ctl("run", l.experiment("disk", command("run: [sh, -c, 'cksum "+onDisk+"']"), limit, "measure: {repeats: 2}"))
	for _, run := range l.runs("disk") {
		if read := run.Use.Read.MiBps() * run.Use.Span.Seconds(); run.Fault != nil || read < 3.9 {
			t.Errorf("%.1f MiB passed the throttle: %+v", read, run.Fault)
		}
	}
	l.refused([]string{"run", l.experiment("memory", command("run: [cksum, "+inMemory+"/data]"), limit, once)}, inMemory+"/data", "not on the throttled disk")
	l.refused([]string{"run", l.experiment("service",
		command("run: ['true'], service: {run: [sh, -c, 'cksum "+inMemory+"/data > up; sleep 60'], ready: [test, -s, up]}"), limit, once)}, "passed no throttle")
	// Programs, settings, devices and a file of its own are no fault, and nor is a starved program a stalled one.
	l.ctl("run", l.experiment("innocent",
		command("run: [bash, -c, 'cat /etc/passwd > /dev/null; head -c 1M /dev/zero > "+inMemory+"/own; cksum "+inMemory+"/own >&2; echo 1']"+printedNumber),
		"metric: m", "space: {io_read: [1MiB/s], cpu: [5%]}", "measure: {repeats: 2}"))
	l.requireAccepted("innocent", 2, 1)
}

func TestDoubtfulMetricFailsItsRun(t *testing.T) {
	l := newLab(t)
	l.ctl("run", l.experiment("units", command(`run: [echo, "took {{time}}"], metrics: {m: {regex: 'took ([\d.]+)', direction: lower}}`),
		"metric: m", "space: {time: [900ms, 1.2s]}", once))
	if runs := l.runs("units"); runs[0].Fault != nil || runs[1].Fault == nil || runs[1].Fault.Kind != record.NoMetric {
		t.Errorf("%+v", runs)
	}
	l.refused([]string{"run", l.experiment("huge", command(`run: [echo, '1e200'], metrics: {m: {regex: '(\S+)', direction: lower}}`), "metric: m", "space: {n: [1]}", once)},
		"limit of 1e+100")
}
