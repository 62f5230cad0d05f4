package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"harness/internal/campaign"
	"harness/internal/hosttest"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/results"
)

const tpccWorkload = "workload: {kind: tpcc}"

func (l *lab) server() int {
	l.Helper()
	pids := l.workers()
	if len(pids) != 1 {
		l.Fatalf("the daemon has processes %v, not one server", pids)
	}
	return pids[0]
}

func TestLimitsBindOnARealServer(t *testing.T) {
	l := newDatabaseLab(t)
	file := l.experiment("grid", tpccWorkload,
		"space: {cpu: [20%, 100%], io: [8MiB/s, 200MiB/s], buffer_pool: [8MiB, 256MiB]}",
		"constraints: ['[cpu, io, buffer_pool] in [[0.2, 200, 256], [1, 8, 8], [1, 200, 256]]']",
		"measure: {max_warmup: 3s, duration: 4s, repeats: 1}")
	if plan := decode[campaign.Plan](l, "plan", file); plan.Configurations != 3 || plan.Runs != 3 || plan.Seconds < 21 {
		t.Errorf("plan %+v", plan)
	}
	l.ctl("run", "--detach", file)
	l.awaitWindow("grid", 0)
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", l.server()))
	cgroups, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", l.server()))
	if !strings.Contains(string(status), "Uid:\t65534\t") || !strings.Contains(string(cgroups), "/harness-") || l.cgroups() == nil {
		t.Errorf("the server is privileged or outside its cgroup:\n%s%s", status, cgroups)
	}
	l.ctl("watch", "grid")
	l.requireClean()

	runs := map[string]row{}
	for _, r := range l.table("export", "grid", "--runs") {
		if runs[r["cpu"]+" "+r["io"]] = r; r["status"] != "accepted" || r["steady"] == "" || r.number("latency_p99_ms") <= 0 || r.number("page_latency_us") <= 0 {
			t.Errorf("run %v", r)
		}
	}
	starved, throttled, free := runs["0.2 200"], runs["1 8"], runs["1 200"]
	hosttest.Near(t, "cores used", starved.number("cpu_used"), 0.2, 0.1)
	hosttest.Near(t, "MiB/s on the busier side", max(throttled.number("read_mibps"), throttled.number("write_mibps")), 8, 0.1)
	if starved["bottleneck"] != "cpu" || !strings.HasPrefix(throttled["bottleneck"], "io") || throttled.number("pool_miss_ratio") <= free.number("pool_miss_ratio") ||
		free.number("tpmC") < 2*max(starved.number("tpmC"), throttled.number("tpmC")) {
		t.Errorf("the runs do not follow their limits: %v", runs)
	}
	if samples := l.table("export", "grid"); len(samples) != 3 || samples[0]["runs"] != "1" || samples[0].number("tpmC") <= 0 {
		t.Errorf("samples %v", samples)
	}
	if v := l.status("grid").Environment; !strings.HasPrefix(v.Server, "MariaDB") || v.Host.Kernel == "" || v.Settings["innodb_buffer_pool_load_at_startup"] != "OFF" {
		t.Errorf("environment %+v", v)
	}
	if run := l.runs("grid")[0]; len(run.Trace) != 4 || len(run.TPCC.Series) != 4 || run.EffectivePool != quantity.FromMiB(run.Config["buffer_pool"].Float()) {
		t.Errorf("run %+v", run)
	}
}

func TestNothingCommittedIsAResultOfZero(t *testing.T) {
	l := newDatabaseLab(t)
	l.ctl("run", l.experiment("zero", tpccWorkload, "space: {io: [16KiB/s]}", "measure: {warmup: 0s, duration: 1s, repeats: 1}"))
	if runs := l.table("export", "zero", "--runs"); len(runs) != 1 || runs[0]["status"] != "accepted" || runs[0]["tpmC"] != "0" {
		t.Error(runs)
	}
}

func TestCrashedOrHungServerFailsOnlyItsRun(t *testing.T) {
	t.Parallel()
	l := newDatabaseLab(t)
	l.ctl("run", "--detach", l.experiment("frail", tpccWorkload, "space: {cpu: [50%]}", "measure: {warmup: 0s, duration: 4s, repeats: 3}"))
	for run, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		l.awaitWindow("frail", run)
		hosttest.Must(t, syscall.Kill(l.server(), signal))
	}
	l.ctl("watch", "frail")
	runs := l.runs("frail")
	for i, want := range []record.FaultKind{record.Crashed, record.Hung} {
		if run := runs[i]; run.Status != results.Failed || run.Fault.Kind != want || !strings.Contains(run.Fault.Log, "ready for connections") {
			t.Errorf("run %d is %s: %+v", i+1, run.Status, run.Fault)
		}
	}
	if runs[2].Status != results.Accepted {
		t.Errorf("the last run is %+v", runs[2].Verdict)
	}
}

func TestPageCacheWithoutACapIsInvalid(t *testing.T) {
	t.Parallel()
	l := newDatabaseLab(t)
	l.ctl("run", l.experiment("buffered", tpccWorkload,
		"space: {io: [16MiB/s], buffer_pool: [16MiB], server.innodb_flush_method: [O_DIRECT, fsync]}", "measure: {max_warmup: 3s, duration: 4s, repeats: 1}"))
	for _, run := range l.runs("buffered") {
		direct := run.Config["server.innodb_flush_method"].String() == "O_DIRECT"
		if direct != (run.Status == results.Accepted) || !direct && (run.Status != results.Invalid || !strings.Contains(run.Reason, "the server read")) {
			t.Errorf("%v: %+v", run.Config, run.Verdict)
		}
	}
	if samples := l.table("export", "buffered"); len(samples) != 1 {
		t.Errorf("samples %v", samples)
	}
}

func TestPageCacheAsASecondLevel(t *testing.T) {
	l := newDatabaseLab(t)
	l.ctl("run", l.experiment("cached", tpccWorkload,
		"space: {io: [32MiB/s], buffer_pool: [16MiB], page_cache: [16MiB, 256MiB]}", "measure: {max_warmup: 4s, duration: 3s, repeats: 1}"))
	readsAnOrder := map[float64]float64{}
	for _, run := range l.runs("cached") {
		size := run.Config["page_cache"].Float()
		if run.Status != results.Accepted || run.EffectiveCache.MiB() < 8 || run.EffectiveCache.MiB() > 1.25*size {
			t.Fatalf("%v: %+v, with a cache of %v", run.Config, run.Verdict, run.EffectiveCache)
		}
		readsAnOrder[size] = float64(run.Use.Read) / run.Metrics["tpmC"]
	}
	if readsAnOrder[16] < 2*readsAnOrder[256] {
		t.Errorf("the larger cache saved no reads: %v", readsAnOrder)
	}
}

func TestRunBesideACPUHogIsRejectedAndReplaced(t *testing.T) {
	l := newDatabaseLab(t)
	l.ctl("run", "--detach", l.experiment("hogged", tpccWorkload, "space: {cpu: [25%]}",
		"measure: {warmup: 0s, duration: 2s, repeats: {min: 3, max: 3}}"))
	l.awaitWindow("hogged", 1)
	// Enough hogs to take half of any host.
	var hogs []*exec.Cmd
	for range max(1, l.status("hogged").Environment.Host.Cores/2) {
		hog := exec.CommandContext(t.Context(), "sh", "-c", "while :; do :; done")
		hosttest.Must(t, hog.Start())
		hogs = append(hogs, hog)
	}
	l.awaitStatus("hogged", "the second run", func(s campaign.Status) bool { return s.Runs == 2 })
	for _, hog := range hogs {
		_, _ = hog.Process.Kill(), hog.Wait()
	}
	l.ctl("watch", "hogged")
	runs, s := l.runs("hogged"), l.status("hogged")
	if runs[1].Status != results.Outlier || !strings.Contains(runs[1].Reason, "CPU") || s.Accepted < 3 {
		t.Errorf("%+v, with %+v", runs[1].Verdict, s.Progress)
	}
	// The last run may clear an earlier one's name as well, so the count to check is that from before it.
	before := results.New(results.Rules{Metric: "tpmC", Repeats: record.Repeats{Min: 3, Max: 3}, Cores: s.Environment.Host.Cores})
	for _, run := range runs[:len(runs)-1] {
		before.Add(run.Run)
	}
	if progress := before.Progress(1); progress.Accepted >= 3 {
		t.Errorf("the campaign went on after %+v", progress)
	}
}

func TestServerVariablesAreTriedBeforeMeasuring(t *testing.T) {
	t.Parallel()
	l := newDatabaseLab(t)
	l.refused([]string{"run", l.experiment("variables", tpccWorkload, "space: {server.innodb_io_capacity: [200, 10]}")}, "made innodb_io_capacity=10 into 100")
	if s := l.status("variables"); s.Runs != 0 || s.State != record.Failed {
		t.Errorf("%+v", s)
	}
}

func TestMySQLKeepsAnOddPoolSize(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.ctl("run", l.experiment("mysql", "testbed: {server: "+hosttest.MySQL(t)+"}", tpccWorkload,
		"space: {cpu: [50%], io: [64MiB/s], buffer_pool: [200MiB], server.innodb_io_capacity: [300]}", "measure: {max_warmup: 2s, duration: 4s, repeats: 1}"))
	run, environment := l.runs("mysql")[0], l.status("mysql").Environment
	if run.Status != results.Accepted || run.EffectivePool != 200*quantity.MiB || run.Metrics["tpmC"] == 0 ||
		!strings.HasPrefix(environment.Server, "MySQL") || environment.Settings["innodb_io_capacity"] != "300" {
		t.Errorf("%+v on %s", run, environment.Server)
	}
}
