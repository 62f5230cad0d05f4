package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"harness/internal/api"
	"harness/internal/campaign"
	"harness/internal/daemon"
	"harness/internal/doctor"
	"harness/internal/hosttest"
	"harness/internal/record"
	"harness/internal/store"
)

func (l *lab) naps(name string, count int) string {
	return l.experiment(name, command("run: [sleep, '0.2']"), "space: {cpu: [50%]}", fmt.Sprintf("measure: {repeats: %d}", count))
}

func (l *lab) awaitRuns(name string, count int) {
	l.Helper()
	l.awaitStatus(name, fmt.Sprint(count, " runs"), func(s campaign.Status) bool { return s.Runs >= count })
}

func TestCampaignsQueuePauseAndResume(t *testing.T) {
	l := newLab(t)
	if info, err := os.Stat(l.socket()); err != nil || info.Mode().Perm() != 0o660 {
		t.Errorf("the socket: %v, %v", info, err)
	}
	l.ctl("run", "--detach", l.naps("first", 12))
	l.awaitRuns("first", 1)
	if s := decode[campaign.Status](l, "run", "--detach", l.naps("second", 2)); s.State != record.Queued {
		t.Errorf("the second campaign is %s", s.State)
	}
	l.refused([]string{"doctor"}, "pause it first")
	paused := decode[campaign.Status](l, "pause", "first")
	l.ctl("watch", "second")
	l.requireClean()
	if s := l.status("first"); s.State != record.Paused || s.Runs != paused.Runs || s.Remaining == 0 {
		t.Errorf("%+v", s)
	}
	l.ctl("resume", "first")
	if _, progress, ok := l.try("watch", "first"); !ok || !strings.Contains(progress, "[12/12]") || !strings.Contains(progress, "remaining") {
		t.Errorf("progress: %s", progress)
	}
	first, second := l.runs("first"), l.runs("second")
	if len(first) != 12 || second[0].Started.Before(first[paused.Runs-1].Started) || first[paused.Runs].Started.Before(second[1].Started.Add(second[1].Elapsed)) {
		t.Errorf("the campaigns overlap, or the first has %d runs", len(first))
	}
	l.refused([]string{"resume", "first"}, "has completed")
	l.refused([]string{"run", l.naps("first", 3)}, "exists already")
	l.refused([]string{"delete", "first"}, "--yes")
	l.ctl("delete", "first", "--yes")
	if list := l.table("list"); len(list) != 1 || list[0]["name"] != "second" || list[0]["state"] != "completed" {
		t.Error(list)
	}
}

func TestCancelAndSIGTERMLeaveNothing(t *testing.T) {
	t.Parallel()
	l := newDatabaseLab(t)
	l.ctl("run", "--detach", l.experiment("long", tpccWorkload, "space: {io: [1MiB/s]}", "measure: {warmup: 0s, duration: 1h}"))
	l.awaitWindow("long", 0)
	l.stop(syscall.SIGTERM)
	l.requireClean()
	l.refused([]string{"list"}, "no daemon is listening", "harnessd")

	l.start()
	l.awaitWindow("long", 0)
	l.ctl("cancel", "long")
	l.requireClean()
	l.refused([]string{"watch", "long"}, "cancelled")
	if runs := l.status("long").Runs; runs != 0 {
		t.Errorf("%d interrupted trials were stored", runs)
	}
}

func TestMappingLearnsFromLegacyAndCanBeContinued(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	legacy := "a;b;speed\n"
	for a := 1; a <= 6; a++ {
		for b := 1; b <= 6; b++ {
			legacy += fmt.Sprintf("%d;%d;%d\n", a, b, a*a+10*b)
		}
	}
	l.ctl("import", l.write("old.csv", legacy), "--name", "old", "--metric", "speed")
	l.ctl("import", l.write("other.csv", "x,speed\n1,2\n2,3\n"), "--name", "unrelated", "--metric", "speed")
	file := func(name, sampling string) string {
		return l.experiment(name, command(`run: [sh, -c, 'echo $((3 * ({{a}} * {{a}} + 10 * {{b}})))'], metrics: {speed: {regex: '(\d+)', direction: higher}}`),
			"metric: speed", "space: {a: [1, 2, 3, 4, 5, 6], b: [1, 2, 3, 4, 5, 6]}", once, "sampling: {strategy: mapping, target_error: 10%, "+sampling+"}")
	}
	short := decode[campaign.Status](l, "run", file("new", "legacy: auto, budget: {samples: 3}"))
	if short.StopReason != record.SampleBudget || short.Runs != 3 || !strings.Contains(short.Message, "NOT met") {
		t.Errorf("%+v", short)
	}
	next := decode[struct{ Config map[string]float64 }](l, "next", "--samples", "new")
	l.ctl("resume", "new", "--budget-samples", "5")
	l.ctl("watch", "new")
	if fourth := l.runs("new")[3].Config; fourth["a"].Float() != next.Config["a"] || fourth["b"].Float() != next.Config["b"] {
		t.Errorf("the campaign chose %v, and next %v", fourth, next.Config)
	}
	done := decode[campaign.Status](l, "run", file("new", "legacy: auto, budget: {samples: 30}"))
	if weights := done.Model.LegacyWeights; done.StopReason != record.TargetMet || done.Runs != done.Samples || done.Runs > 20 || len(weights) != 1 || weights["old"] < 0.5 {
		t.Errorf("%+v, %+v", done, done.Model)
	}
	surface := l.table("predict", "--samples", "new")
	for _, r := range surface {
		if want := 3 * (r.number("a")*r.number("a") + 10*r.number("b")); len(surface) != 36 || r.number("predicted") < 0.95*want || r.number("predicted") > 1.05*want {
			t.Errorf("%v, not %v", r, want)
		}
	}
	if plan := decode[campaign.Plan](l, "plan", file("from-file", "legacy: old.csv")); len(plan.Legacy) != 1 {
		t.Errorf("%+v", plan)
	}
	l.refused([]string{"plan", file("misfit", "legacy: unrelated")}, "unrelated")
}

func TestBadInputIsRefusedBeforeMeasuring(t *testing.T) {
	t.Parallel()
	l := newDatabaseLab(t)
	for want, lines := range map[string][]string{
		`did you mean "warehouses"?`:                              {"workload: {kind: tpcc, warehouse: 2}", "space: {cpu: [1]}"},
		"buffer_pool 4MiB is below this server's minimum of 6MiB": {tpccWorkload, "space: {buffer_pool: [4MiB]}"},
		"is more than this host's":                                {tpccWorkload, "space: {cpu: [25000]}"},
		"use a level that this host allows":                       {tpccWorkload, "space: {cpuset: [8000]}"},
		"no server program /opt/none":                             {tpccWorkload, "space: {cpu: [1]}", "testbed: {server: /opt/none}"},
		"not a database server that harness knows":                {tpccWorkload, "space: {cpu: [1]}", "testbed: {server: /bin/true}"},
		"neither a file nor a stored dataset":                     {tpccWorkload, "space: {cpu: [1]}", "sampling: {legacy: gone}"},
		"the program no-such-program was not found":               {command(`run: ["{{tool}}"]`), "space: {tool: [sh, no-such-program]}"},
		"missing.tar": {command("run: [sh], inputs: [missing.tar]"), "space: {cpu: [1]}"},
	} {
		for _, verb := range []string{"plan", "run"} {
			l.refused([]string{verb, l.experiment("bad", lines...)}, want)
		}
	}
	if list := l.table("list"); len(list) > 0 {
		t.Errorf("stored %v", list)
	}
	l.refused([]string{"status", "bad"}, "no campaign or dataset")
	for want, cmd := range map[string][]string{
		"another harnessd is already using": {"--socket", l.socket() + "2"},
		"already listening":                 {"--data-dir", l.data() + "2"},
		"is not a socket":                   {"--data-dir", l.data() + "2", "--socket", l.write("notes", "mine")},
	} {
		if printed, err := l.command(cmd...).CombinedOutput(); err == nil || !strings.Contains(string(printed), want) {
			t.Errorf("%v: %s", err, printed)
		}
	}
	l.ctl("plan", l.write("starter.yaml", l.ctl("init")))
}

func TestDaemonWithoutRightsSaysSo(t *testing.T) {
	l := unstarted(t)
	hosttest.Must(t, os.Chown(l.dir, 65534, 65534))
	cmd := l.command()
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	l.launch(cmd)
	l.awaitDaemon()
	l.refused([]string{"run", l.naps("naps", 1)}, "no right to make cgroups", "as root")
	l.refused([]string{"doctor"}, "checks failed")
}

func TestSmallDiskInMemory(t *testing.T) {
	l := unstarted(t)
	hosttest.Program(t, "mariadbd")
	hosttest.Must(t, os.Mkdir(l.data(), 0o755))
	hosttest.Must(t, unix.Mount("test", l.data(), "tmpfs", 0, "size=300m"))
	defer func() {
		l.finish()
		hosttest.Must(t, unix.Unmount(l.data(), 0))
	}()
	l.start()
	l.refused([]string{"run", l.experiment("io", command("run: [sh]"), "space: {io: [1MiB/s]}")}, "tmpfs, which has no disk")
	l.refused([]string{"run", l.experiment("big", tpccWorkload, "space: {cpu: [1]}")}, "free some space")

	// The refusal races the upload, so one try would prove little.
	for range 100 {
		large, err := os.Open(l.write("large", ""))
		hosttest.Must(t, errors.Join(err, os.Truncate(large.Name(), 200<<20)))
		if err := api.NewClient(api.Address{Socket: l.socket()}).SendInput(t.Context(), strings.Repeat("0", 64), large); err == nil || !strings.Contains(err.Error(), "would fill the disk") {
			t.Fatal(err)
		}
	}

	l.ctl("run", "--detach", l.naps("naps", 20))
	l.awaitRuns("naps", 2)
	filler, err := os.Create(l.data("filler"))
	hosttest.Must(t, err)
	for size, step := int64(0), int64(256<<20); step >= 4096; step /= 2 {
		if unix.Fallocate(int(filler.Fd()), 0, size, step) == nil {
			size += step
		}
	}
	hosttest.Must(t, filler.Close())
	paused := l.awaitStatus("naps", "a pause", func(s campaign.Status) bool { return s.State == record.Paused })
	if !strings.Contains(paused.Message, "disk is full") || len(l.runs("naps")) != paused.Runs || paused.Failed > 0 {
		t.Errorf("%+v", paused)
	}
	hosttest.Must(t, os.Remove(l.data("filler")))
	l.ctl("resume", "naps")
	if l.ctl("watch", "naps"); len(l.runs("naps")) != 20 {
		t.Errorf("%d runs", len(l.runs("naps")))
	}
}

func TestBackupOfALiveDaemonRestores(t *testing.T) {
	l, restored := newLab(t), unstarted(t)
	l.ctl("run", "--detach", l.naps("naps", 10))
	l.awaitRuns("naps", 2)
	hosttest.Must(t, os.Mkdir(restored.data(), 0o755))
	l.ctl("backup", restored.data(daemon.StoreFile))
	l.refused([]string{"backup", l.write("notes", "mine")}, "not an earlier backup")
	l.ctl("cancel", "naps")
	// The backup is given the look of an earlier release's.
	copied, err := store.Open(restored.data(daemon.StoreFile))
	hosttest.Must(t, err)
	setup, err := copied.Setup("naps")
	setup.Environment.HarnessVersion = "v0.0.1"
	hosttest.Must(t, errors.Join(err, copied.SaveSetup("naps", setup), copied.Close()))
	restored.start()
	restored.ctl("watch", "naps")
	if runs := restored.runs("naps"); len(runs) != 10 || !runs[1].Started.Equal(l.runs("naps")[1].Started) {
		t.Errorf("%d runs", len(runs))
	}
	if later := restored.status("naps").Warned[record.Upgraded]; later < 1 || later > 8 {
		t.Errorf("%d runs are marked as made by another release", later)
	}
}

func TestDoctorFindsThatLimitsBind(t *testing.T) {
	l := newLab(t)
	checks := map[string]doctor.Verdict{}
	for _, finding := range decode[[]doctor.Finding](l, "doctor") {
		checks[finding.Check] = finding.Verdict
	}
	for _, check := range []string{"cgroups", "cpu limit", "read limit", "write limit"} {
		if checks[check] != doctor.OK {
			t.Errorf("%s is %q", check, checks[check])
		}
	}
	if printed, _, ok := l.try("doctor", "--data-dir", "/dev/shm"); ok || !strings.Contains(printed, "tmpfs") {
		t.Error(printed)
	}
	l.ctl("run", "--detach", l.experiment("long", command("run: [sleep, '600']"), "space: {cpu: [1]}"))
	l.awaitWindow("long", 0)
	l.refused([]string{"doctor"}, "would disturb it")
	l.refused([]string{"doctor", "--data-dir", l.data()}, "would disturb it")
}
