package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"harness/internal/campaign"
	"harness/internal/fleet"
	"harness/internal/hosttest"
	"harness/internal/record"
)

func TestFleet(t *testing.T) {
	t.Parallel()
	for name, part := range map[string]func(*testing.T){
		"a worker is killed mid-trial": killedWorker, "the coordinator restarts": restartedCoordinator, "the broker is cut off": cutOffBroker,
		"a trial kills its workers": lethalTrial, "pause, cancel and budgets": haltedPool, "hosts differ": differentHosts, "joining needs trust": trustedPool,
		"a worker is unfit for a while": unfitWorker, "a campaign ends unheard": unheardCancel, "a trial fills the disk": greedyTrial,
		"a worker is mended": mendedWorker, "a download stalls": stalledDownload, "a worker fails every trial": failingWorker,
		"the broker's disk fills":         fullBroker,
		"the broker starts short of disk": cappedBroker, "the broker loses its store": forgetfulBroker,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			part(t)
		})
	}
}

func killedWorker(t *testing.T) {
	r := newRack(t)
	doomed, other := r.join("rack", "a"), r.join("rack", "b")
	_, release := doomed.hold(), other.hold()
	r.ctl("run", "--detach", r.heldGrid(4))
	r.awaitWorker("a", "to measure", measuring)
	doomed.stop(syscall.SIGKILL)
	release()
	if byHost := r.requireExactly("grid", 4); len(byHost["b"]) != 4 {
		t.Errorf("%+v", byHost)
	}
	r.awaitWorker("a", "to be missed", func(w campaign.Worker) bool { return w.State == fleet.Lost })
	doomed.revive()
	r.awaitWorker("a", "to come back", func(w campaign.Worker) bool { return w.State == fleet.Idle })
}

func restartedCoordinator(t *testing.T) {
	r := newRack(t)
	worker := r.join("rack", "a")
	// Each trial lasts until the test ends its sleep.
	r.ctl("run", "--detach", r.experiment("grid", "workers: {pool: rack}", command("run: [sh, -c, 'sleep 3600; true']"), "space: {cpu: [50%]}", "measure: {repeats: 2}"))
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		var sleeper int
		hosttest.Await(r, "a trial", func() bool {
			return slices.ContainsFunc(worker.workers(), func(pid int) bool {
				name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid))
				sleeper = pid
				return string(name) == "sleep\n"
			})
		})
		r.stop(signal)
		hosttest.Must(t, syscall.Kill(sleeper, syscall.SIGTERM))
		hosttest.Await(r, "the trial to end without a coordinator", func() bool { return worker.workers() == nil })
		r.start()
	}
	// A trial that was made again would never end.
	r.requireExactly("grid", 2)
}

func cutOffBroker(t *testing.T) {
	r := unstartedRack(t)
	address := netip.MustParseAddrPort(r.broker)
	own, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: int(address.Port()), Username: "lab", Password: "word", JetStream: true, StoreDir: t.TempDir(), NoSigs: true,
	})
	hosttest.Must(t, err)
	own.Start()
	hosttest.Await(r, "the lab's own NATS server", func() bool { return own.ReadyForConnections(time.Second) })
	defer own.Shutdown()
	var cables [4]*cable
	for i := range cables {
		cables[i] = newCable(t, r.broker, math.MaxInt64)
	}
	via := func(c *cable) []string { return []string{"--broker", fmt.Sprint("nats://lab:word@", c.Addr())} }
	r.flags = append(r.flags, via(cables[0])...)
	r.start()
	release := map[string]func(){}
	for i, name := range []string{"a", "b", "c"} {
		release[name] = r.join("rack", name, via(cables[1+i])...).hold()
	}
	r.ctl("run", "--detach", r.heldGrid(6))
	for name := range release {
		r.awaitWorker(name, "to measure", measuring)
	}

	// Worker b makes a's trial again, and a's result comes late, while c keeps the campaign from ending.
	cables[1].pull(true)
	release["a"]()
	release["b"]()
	r.awaitWorker("a", "to be missed", func(w campaign.Worker) bool { return w.State == fleet.Lost })
	r.awaitRuns("grid", 5)
	cables[1].pull(false)
	hosttest.Await(r, "the late result to be dropped", func() bool { return strings.Contains(r.log.String(), "second result of a trial dropped") })

	// The last trial ends while nobody has the broker.
	for _, c := range cables {
		c.pull(true)
	}
	release["c"]()
	r.awaitStatus("grid", "every lease to run out", func(s campaign.Status) bool { return strings.Contains(s.Message, "waiting for a worker") })
	time.Sleep(fleet.MinLease / 2)
	for _, c := range cables {
		c.pull(false)
	}
	r.requireExactly("grid", 6)
}

func unfitWorker(t *testing.T) {
	r := newRack(t)
	w := r.joinInMemory("a", "size=300m")
	release := w.hold()
	r.ctl("run", "--detach", r.heldGrid(4))
	r.awaitWorker("a", "to measure", measuring)
	hosttest.Must(t, syscall.Mount("", w.data(), "", syscall.MS_REMOUNT, "size=4m"))
	release()
	r.awaitWorker("a", "to refuse", func(w campaign.Worker) bool {
		return w.State == fleet.Refused && strings.Contains(w.Message, "free some space")
	})
	hosttest.Must(t, syscall.Mount("", w.data(), "", syscall.MS_REMOUNT, "size=300m"))
	r.requireExactly("grid", 4)
}

func greedyTrial(t *testing.T) {
	r := newRack(t)
	r.joinInMemory("a", "size=270m")
	r.ctl("run", r.experiment("greedy", "workers: {pool: rack}", command(`run: [fallocate, -l, "{{size}}", out]`), "space: {size: [1M, 266M]}", once))
	for _, run := range r.runs("greedy") {
		if small := run.Config["size"].Float() == 1<<20; small != (run.Fault == nil) || !small && !strings.Contains(run.Reason, "filled the disk") {
			t.Errorf("%+v", run)
		}
	}
}

func mendedWorker(t *testing.T) {
	r := newRack(t, longLease)
	cramped, release := r.joinInMemory("a", "size=4m"), r.join("rack", "b").hold()
	r.ctl("run", "--detach", r.experiment("grid", "workers: {pool: rack, mixed: true}", heldCommand, "space: {cpu: [50%]}", "measure: {repeats: 2}"))
	r.awaitWorker("a", "to refuse", func(w campaign.Worker) bool { return w.State == fleet.Refused })
	r.awaitWorker("b", "to measure", measuring)
	hosttest.Must(t, syscall.Mount("", cramped.data(), "", syscall.MS_REMOUNT, "size=300m"))
	r.awaitRuns("grid", 1)
	release()
	r.requireExactly("grid", 2)
	if warned := r.status("grid").Warned; warned[record.OtherKind] != 1 || warned[record.SharedHost] != 2 {
		t.Errorf("%v", warned)
	}
}

func failingWorker(t *testing.T) {
	r := newRack(t, longLease)
	broken, release := r.join("rack", "a"), r.join("rack", "b").hold()
	releaseMended, flaw := broken.hold(), broken.write("flaw", "")
	r.ctl("run", "--detach", r.experiment("grid", "workers: {pool: rack}", "space: {cpu: [10%, 20%, 30%, 40%]}", "measure: {repeats: 1, max_failures: 2}",
		command(`run: [sh, -c, 'cd "${HOME%/data/*}"; [ ! -e flaw ] || exit 1; while [ -e hold ]; do sleep 0.05; done']`)))
	r.awaitWorker("a", "to be dismissed", func(w campaign.Worker) bool {
		return w.State == fleet.Refused && strings.Contains(w.Message, "kept failing")
	})
	if s := r.status("grid"); s.Failed < 2 || s.Abandoned != 0 || !strings.Contains(fmt.Sprint(s.Warnings), "worker a was dismissed") {
		t.Errorf("%+v", s)
	}
	hosttest.Must(t, os.Remove(flaw))
	r.ctl("pause", "grid")
	r.ctl("resume", "grid")
	r.awaitWorker("a", "to be taken back", measuring)
	releaseMended()
	release()
	if s := decode[campaign.Status](r.lab, "watch", "grid"); s.Samples != 4 || s.Accepted != 4 || s.Dismissed != nil {
		t.Errorf("%+v", s)
	}
	r.refused([]string{"run", r.experiment("hopeless", "workers: {pool: rack}", command("run: ['false']"), "space: {cpu: [10%, 20%, 30%, 40%]}", "measure: {max_failures: 1}")}, "in a row were failed")
}

func stalledDownload(t *testing.T) {
	r := newRack(t)
	thin := newCable(t, r.broker, 1<<20)
	worker := r.join("rack", "a", "--broker", fmt.Sprint("nats://", thin.Addr()))
	// At this size the download's own deadline is longer than the test waits.
	r.write("large", strings.Repeat("x", 32<<20))
	r.ctl("run", "--detach", r.experiment("grid", "workers: {pool: rack}", command("run: ['true'], inputs: [large]"), "space: {cpu: [1]}"))
	downloading := func() bool { drafts, _ := filepath.Glob(worker.data("inputs", "upload-*")); return drafts != nil }
	hosttest.Await(r, "the download", downloading)
	hosttest.Must(t, worker.daemon.Process.Signal(syscall.SIGTERM))
	hosttest.Await(r, "the download to end", func() bool { return !downloading() })
	hosttest.Must(t, worker.daemon.Wait())
	worker.daemon = nil
}

func unheardCancel(t *testing.T) {
	r := newRack(t)
	worker := r.join("rack", "a")
	r.ctl("run", "--detach", r.sleeps("long", 1, 3600))
	r.awaitWorker("a", "to measure", measuring)
	r.stop(syscall.SIGKILL)
	// Without its broker, the daemon fails the campaign and can tell nobody.
	flags := r.flags
	r.flags = nil
	r.start()
	r.refused([]string{"watch", "long"}, "coordinates none")
	r.stop(syscall.SIGTERM)
	r.flags = flags
	r.start()
	r.awaitWorker("a", "to be freed", func(w campaign.Worker) bool { return w.State == fleet.Idle && w.Campaign == "" })
	worker.requireClean()
}

func lethalTrial(t *testing.T) {
	r := newRack(t)
	worker := r.join("rack", "a")
	// A hook's parent is the worker.
	r.ctl("run", "--detach", r.experiment("lethal", "workers: {pool: rack}", command("run: ['true']"), "space: {fatal: [0, 1]}", "measure: {repeats: 2}",
		`hooks: {before_trial: {run: [sh, -c, '[ {{fatal}} = 0 ] || kill -9 $PPID'], root: true}}`))
	for range 3 {
		if worker.daemon.Wait() == nil {
			t.Fatal("the worker was not killed")
		}
		worker.launch(worker.command())
	}
	r.ctl("watch", "lethal")
	for _, run := range r.runs("lethal") {
		if fatal := run.Config["fatal"].Float() == 1; fatal != (run.Fault != nil) || fatal && run.Fault.Kind != record.Lost {
			t.Errorf("%+v", run)
		}
	}
	if s := r.status("lethal"); s.Runs != 3 || s.Abandoned != 1 {
		t.Errorf("%+v", s)
	}
}

func haltedPool(t *testing.T) {
	r := newRack(t, longLease)
	workers := []*lab{r.join("rack", "a"), r.join("rack", "b")}
	r.ctl("run", "--detach", r.sleeps("long", 4, 3600))
	for _, verb := range []string{"pause", "cancel"} {
		r.awaitStatus("long", "two trials", func(s campaign.Status) bool {
			return len(s.Trials) == 2 && workers[0].workers() != nil && workers[1].workers() != nil
		})
		if s := decode[campaign.Status](r.lab, verb, "long"); s.Runs != 0 || s.Message != "" {
			t.Errorf("%+v", s)
		}
		for _, worker := range workers {
			worker.requireClean()
		}
		if verb == "pause" {
			r.ctl("resume", "long")
		}
	}
	r.write("value.sh", "#!/bin/sh\necho $(($1 * $1 + 10 * $2))")
	r.ctl("run", r.experiment("learned", "workers: {pool: rack}", "metric: speed", "space: {a: [1, 2, 3, 4], b: [1, 2, 3, 4]}", "measure: {repeats: 2}",
		command(`run: [./value.sh, "{{a}}", "{{b}}"], inputs: [value.sh], metrics: {speed: {regex: '(\d+)', direction: higher}}`), "sampling: {strategy: mapping, budget: {samples: 5}}"))
	if byHost, s := r.requireExactly("learned", 10), r.status("learned"); len(byHost) != 2 || s.Samples != 5 || s.StopReason != record.SampleBudget {
		t.Errorf("%+v", s)
	}
	r.refused([]string{"run", r.experiment("typo", "workers: {pool: reck}", command("run: ['true']"), "space: {cpu: [1]}")}, "pool reck has no workers")
	r.refused([]string{"run", r.experiment("absent", "workers: {pool: rack}", command("run: [no-such-program]"), "space: {cpu: [1]}")}, "no worker of pool rack can run it", "no-such-program")
}

func differentHosts(t *testing.T) {
	r := newRack(t, longLease)
	// A data directory in memory is a host with another disk.
	r.joinInMemory("a-diskless", "")
	r.join("rack", "b")
	slow := r.join("rack", "c")
	r.join("spare", "d")
	file := func(name, workers string) string {
		return r.experiment(name, "workers: "+workers, "metric: speed", "space: {a: [1, 2, 3, 4, 5, 6]}", "measure: {repeats: 3}",
			command(fmt.Sprintf(`run: [sh, -c, 'sleep 0.1; case $HOME in %s/*) echo {{a}}00;; *) echo $(({{a}} * 125));; esac'], metrics: {speed: {regex: '(\d+)', direction: higher}}`, slow.data())))
	}
	r.ctl("run", "--detach", file("both", "{pool: [rack, spare]}"))
	r.awaitStatus("both-rack", "a warning", func(s campaign.Status) bool {
		return strings.Contains(fmt.Sprint(s.Warnings), "a-diskless takes no trials: it has")
	})
	if alike, spare := r.requireExactly("both-rack", 18), r.requireExactly("both-spare", 18); len(alike["b"])+len(alike["c"]) != 18 || len(spare["d"]) != 18 {
		t.Errorf("%+v, and %+v", alike, spare)
	}
	mixed := decode[campaign.Status](r.lab, "run", file("mixed", "{pool: rack, mixed: true}"))
	if warnings := fmt.Sprint(mixed.Warnings); len(mixed.Hosts) != 3 || !strings.Contains(warnings, "host c reads -20.0%") || strings.Count(warnings, " reads ") != 1 {
		t.Errorf("%+v: %s", mixed.Hosts, warnings)
	}
	if row := r.table("export", "mixed", "--runs")[0]; row["host"] == "" {
		t.Error(row)
	}
}

func trustedPool(t *testing.T) {
	r := unstartedRack(t)
	public, private, err := ed25519.GenerateKey(nil)
	hosttest.Must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	hosttest.Must(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	hosttest.Must(t, err)
	cert := r.write("cert", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})))
	key := r.write("key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})))
	r.flags = append(r.flags, "--broker-listen", r.broker, "--broker-cert", cert, "--broker-key", key)
	r.start()
	wrong := r.write("wrong", "another-rack's-secret")
	hosttest.Must(t, os.Chmod(wrong, 0o600))
	secure := []string{"--broker", "tls://" + r.broker, "--broker-ca", cert}
	_, port, _ := net.SplitHostPort(r.broker)
	for want, daemon := range map[string]*lab{
		"refused the credentials":  r.worker("rack", "w", append(secure, "--pool-secret-file", wrong)...),
		"certificate":              r.worker("rack", "w", "--broker", "tls://"+r.broker),
		"needs TLS; write":         r.worker("rack", "w", "--broker", "nats://0.0.0.0:"+port),
		"needs --pool-secret-file": r.worker("rack", "w", "--pool-secret-file", ""),
		"chmod o-rw":               r.worker("rack", "w", "--pool-secret-file", r.write("open", "a-secret-that-all-can-read")),
		"needs TLS; give":          member(t, "--broker-listen", ":"+port, "--pool-secret-file", r.secret),
		"the broker cannot start":  member(t, "--broker-listen", r.broker, "--pool-secret-file", r.secret),
	} {
		if printed, err := daemon.command().CombinedOutput(); err == nil || !strings.Contains(string(printed), want) {
			t.Errorf("wanted %q, got %v: %s", want, err, printed)
		}
	}
	r.join("rack", "trusted", secure...)
	r.ctl("run", r.sleeps("grid", 1, 0))
}
