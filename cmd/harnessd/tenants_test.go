package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"harness/internal/browsertest"
	"harness/internal/cli"
	"harness/internal/hosttest"
	"harness/internal/modeling/verify"
	"harness/internal/results"
)

// store gives tenants a campaign to name, and measures nothing of it.
func (l *lab) store(name string, lines ...string) {
	l.ctl("run", "--detach", l.experiment(name, lines...))
	l.ctl("cancel", name)
}

func TestTenantsEachGetTheirShareTogether(t *testing.T) {
	l := newLab(t)
	l.store("spin", command("run: [sh, -c, 'timeout 3 sh -c \"while :; do :; done\"; true']"), "space: {cpu: [10%, 40%]}")
	tenants := "tenants: {a: {campaign: spin}, b: {campaign: spin}, c: {campaign: spin}, d: {campaign: spin}}"
	file := l.experiment("four", tenants, "allocations: {steps: {a: {cpu: 10%}, b: {cpu: 20%}, c: {cpu: 30%}, d: {cpu: 40%}}}", once)
	l.ctl("run", file)
	run := l.runs("four")[0]
	for name, share := range map[string]float64{"a": 0.1, "b": 0.2, "c": 0.3, "d": 0.4} {
		if hosttest.Near(t, "cores of "+name, float64(run.Tenants[name].Use.CPU), share, 0.1); run.Tenants[name].Bottleneck != "cpu" {
			t.Errorf("%s: %+v", name, run.Tenants[name])
		}
	}
	// One after another, they would have taken the sum of their times.
	if hosttest.Near(t, "cores in all", float64(run.Use.CPU), 1, 0.1); run.Elapsed.Seconds() > run.Metrics["total"]/2 || run.Status != results.Accepted {
		t.Errorf("%+v", run)
	}
	l.refused([]string{"run", l.experiment("four", tenants, "allocations: {steps: {a: {cpu: 11%}, b: {cpu: 20%}, c: {cpu: 30%}, d: {cpu: 40%}}}", "measure: {repeats: 2}")}, "was 10%")
	l.ctl("delete", "spin", "--yes")
	if l.ctl("export", "four"); !strings.Contains(l.ctl("show", "four"), "# Needs the campaign spin.") {
		t.Error(l.ctl("show", "four"))
	}
	l.refused([]string{"plan", l.experiment("gone", tenants, "allocations: {one: {a: {cpu: 10%}}}")}, "tenant a", `"spin"`)
}

func TestCommandsBeginTogetherWhateverTheirHooksTake(t *testing.T) {
	l := newLab(t)
	clock := command(`run: [date, +%s.%N], metrics: {began: {regex: '([\d.]+)', direction: lower}}`)
	l.store("quick", clock, "metric: began")
	l.store("slow", clock, "metric: began", "hooks: {before_trial: [sleep, '1']}")
	l.ctl("run", l.experiment("both", "tenants: {a: {campaign: quick}, b: {campaign: slow}}", "allocations: {x: {a: {}, b: {}}}", once))
	if began := l.runs("both")[0].Metrics; math.Abs(began["a.began"]-began["b.began"]) > 0.5 {
		t.Error(began)
	}
}

func TestTenantsThatCannotRunAreRefused(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.store("nap", command("run: [sleep, '{{s}}']"), "space: {cpu: [10%, 100%], disk_quantum: [64ms], s: [0.1]}")
	const tenants = "tenants: {a: {campaign: nap}, b: {campaign: nap}}"
	for says, lines := range map[string]string{
		"where this host has":      "capacity: {cpu: 9999}\nallocations: {x: {a: {cpu: 10%}, b: {cpu: 10%}}}",
		"the capacity is 0.5":      "capacity: {cpu: 50%}\nallocations: {x: {a: {cpu: 30%}, b: {cpu: 30%}}}",
		"needs the disk for 300ms": "allocations: {x: {a: {cpu: 10%, disk_quantum: 100ms}, b: {cpu: 10%, disk_quantum: 200ms}}}",
		"a share of io":            "capacity: {io: 8MiB/s}\nallocations: {x: {a: {cpu: 10%}, b: {cpu: 10%}}}",
		"needs a level of cpu":     "allocations: {x: {a: {}, b: {cpu: 10%}}}",
		`unknown key "io"`:         "allocations: {x: {a: {cpu: 10%, io: 1MiB/s}, b: {cpu: 10%}}}",
		"leave out tenant b":       "allocations: {x: {a: {cpu: 10%}}}",
		"longer than the round":    "allocations: {x: {a: {cpu: 10%, disk_quantum: 1s}, b: {cpu: 10%}}}",
		"no value in allocation y": "metric: a.seconds\nallocations: {x: {a: {cpu: 10%}}, y: {b: {cpu: 10%}}}",
		`unknown key "duration"`:   "measure: {duration: 1s}\nallocations: {x: {a: {cpu: 10%}, b: {cpu: 10%}}}",
		`"mapping" is not known`:   "sampling: {strategy: mapping}\nallocations: {x: {a: {cpu: 10%}, b: {cpu: 10%}}}",
	} {
		l.refused([]string{"plan", l.experiment("refused", tenants, lines)}, says)
	}
	data := l.write("data.csv", "cpu,tps\n0.25,10\n0.5,20\n")
	l.refused([]string{"pack", "--samples", data, "--tenants", "2", "--capacity", "cpu=1", "--verify"}, "is only data", "harnessctl run")
	l.refused([]string{"recommend", "--samples", data, "--at-least", "1", "--verify"}, "is only data")
}

// A tenant scores its share squared, over the number of tenants that are at work. No limit keeps them from seeing each other.
const jealous = `#!/bin/sh
touch "$1/$$"; sleep 0.15
n=0; for mark in "$1"/*; do test ! -d "/proc/${mark##*/}" || n=$((n + 1)); done
sleep 0.15; rm "$1/$$"
echo $(($2 * $2 / n + $3 % 3))
`

type verifiedAllocation struct {
	Total         float64
	MeasuredTotal float64 `json:"measured_total"`
	Holds         bool
	Tenants       []struct {
		Predicted, Measured, Alone float64
		Floors                     []verify.Floor
	}
}

type verifiedPacking struct {
	verifiedAllocation
	Equal    verifiedAllocation
	Campaign string
	Attempts []verifiedAllocation
}

func TestVerifyFindsABrokenFloorAndPacksAgain(t *testing.T) {
	l := newLab(t)
	marks, err := os.MkdirTemp("/var/tmp", "harness-test-marks-")
	hosttest.Must(t, err)
	defer os.RemoveAll(marks)
	hosttest.Must(t, os.Chmod(marks, 0o777))
	l.write("jealous", jealous)
	l.ctl("run", l.experiment("alone", "metric: score", "space: {share: [20, 40, 60, 80]}", "measure: {repeats: 3}",
		command(fmt.Sprintf(`run: [./jealous, %s, '{{share}}', '{{seed}}'], inputs: jealous, metrics: {score: {regex: '(\d+)', direction: higher}}`, marks))))
	pack := []string{"pack", "--samples", "alone", "--tenants", "2", "--capacity", "share=100", "--verify", "--repeats", "2"}

	packed := decode[verifiedPacking](l, append(pack, "--at-least", "300")...)
	if len(packed.Attempts) != 2 || packed.Attempts[0].Holds || packed.Attempts[0].Tenants[1].Floors[0].Outcome != verify.Broken || !packed.Holds {
		t.Fatalf("%+v", packed)
	}
	hosttest.Near(t, "the first prediction", packed.Attempts[0].Total, 80*80+20*20, 0.01)
	hosttest.Near(t, "the second", packed.Total, (60*60+40*40)/2, 0.01)
	hosttest.Near(t, "the measured total", packed.MeasuredTotal, (60*60+40*40)/2, 0.01)
	hosttest.Near(t, "that of Equal", packed.Equal.MeasuredTotal, 50*50, 0.01)
	hosttest.Near(t, "a tenant alone", packed.Tenants[0].Alone, 2*packed.Tenants[0].Measured, 0.01)

	if written := l.writtenReport(packed.Campaign); !strings.Contains(written, "The packing measured") || written != l.served("/v1/campaigns/"+packed.Campaign+"/report") {
		t.Error("the two reports do not show the same tenants")
	}
	page := browsertest.Open(t, "file://"+filepath.Join(l.dir, "report.html"))
	page.Screenshot("tenants")

	var out, errs strings.Builder
	status := cli.Main(t.Context(), append([]string{"--socket", l.socket()}, append(pack, "--at-least", "1000")...), &out, &errs)
	if status != 3 || !strings.Contains(errs.String(), "no allocation was shown to hold: the floor of tenant 2 is broken") || !strings.Contains(out.String(), "broken") {
		t.Errorf("status %d: %s%s", status, &out, &errs)
	}
	t.Log(out.String(), errs.String())

	even := decode[verifiedPacking](l, "pack", "--samples", "alone", "--tenants", "2", "--capacity", "share=40", "--verify", "--repeats", "2", "--attempts", "1")
	hosttest.Near(t, "Equal, where it is the packing", even.Equal.MeasuredTotal, 20*20, 0.01)
	if allocations := l.table("export", even.Campaign); len(allocations) != 2 {
		t.Errorf("the equal division was measured twice: %v", allocations)
	}

	rows := l.table("recommend", "--samples", "alone", "--at-least", "1000", "--verify", "--repeats", "2")
	if hosttest.Near(t, "the recommended score", rows[0].number("measured"), 40*40, 0.01); rows[0]["floors"] != "held" {
		t.Error(rows)
	}
}

func TestKillAmongTenantsWithQuanta(t *testing.T) {
	l := newDatabaseLab(t)
	const quanta, brief = "space: {cpu: [30%], disk_quantum: [64ms], buffer_pool: [16MiB]}", "measure: {warmup: 1s, duration: 3s}"
	l.store("orders", tpccWorkload, quanta, brief)
	l.store("books", "workload: {kind: tpcw, items: 1000, browsers: 1}", quanta, brief)
	l.store("copy", command("run: [sh, -c, 'test {{ok}} = yes && { timeout 3 dd if=/dev/zero of=out bs=4K oflag=direct; true; }']"), "space: {disk_quantum: [32ms], ok: [yes, never]}")
	file := func(name, ok string, lines ...string) string {
		return l.experiment(name, append(lines, "tenants: {orders: {campaign: orders}, books: {campaign: books}, copy: {campaign: copy}}",
			"allocations: {mixed: {orders: {disk_quantum: 128ms}, books: {}, copy: {ok: "+ok+"}}}")...)
	}
	l.ctl("run", "--detach", file("mixed", "yes", "measure: {repeats: 2}"))
	l.awaitWindow("mixed", 1)
	time.Sleep(time.Second / 3)
	l.stop(syscall.SIGKILL)
	left := l.cgroups()
	l.start()
	for _, group := range l.cgroups() {
		if slices.Contains(left, group) {
			t.Errorf("%s is still there after the restart", group)
		}
	}
	l.ctl("watch", "mixed")
	l.requireClean()
	runs := l.runs("mixed")
	if len(left) < 2 || len(runs) != 2 || runs[0].Seed == runs[1].Seed {
		t.Fatalf("%d cgroups were left, and there are %d runs", len(left), len(runs))
	}
	for _, run := range runs {
		orders, books := run.Tenants["orders"], run.Tenants["books"]
		if run.Fault != nil || run.Metrics["orders.tpmC"] <= 0 || run.Metrics["books.tps"] <= 0 || run.Metrics["copy.seconds"] <= 0 || run.Tenants["copy"].Bottleneck != "disk_quantum" {
			t.Errorf("%+v", run)
		}
		hosttest.Near(t, "the second server's window", books.Use.Span.Seconds(), orders.Use.Span.Seconds(), 0.15)
	}

	l.refused([]string{"run", file("failing", "never", "measure: {repeats: 1, max_failures: 1}")}, "tenant copy: ")
	if run := l.runs("failing")[0]; run.Status != results.Failed || run.Tenants["copy"].Fault == nil || run.Tenants["orders"].Fault != nil {
		t.Errorf("%+v", run)
	}
	l.requireClean()
}
