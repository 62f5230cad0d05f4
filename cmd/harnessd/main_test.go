package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"harness/internal/actuator/virt"
	"harness/internal/campaign"
	"harness/internal/cli"
	"harness/internal/daemon"
	"harness/internal/hosttest"
	"harness/internal/process"
	"harness/internal/quantity"
	"harness/internal/results"
	"harness/internal/store"
	"harness/internal/testbed"
)

const (
	// asDaemon makes the test binary run as harnessd, under the race detector if it was built with it.
	asDaemon = "HARNESS_TEST_DAEMON"
	// snapshotCache names a folder through which tests share loaded databases.
	snapshotCache = "HARNESS_TEST_SNAPSHOTS"
)

// Tests that limits bind, and those that reject runs, have the host to themselves. The parallel ones follow them.
func TestMain(m *testing.M) {
	if os.Getenv(asDaemon) != "" {
		main()
		return
	}
	if cache, err := os.MkdirTemp("/var/tmp", "harness-test-snapshots-"); err == nil {
		defer os.RemoveAll(cache)
		os.Setenv(snapshotCache, cache)
		// A test that has started no libvirtd of its own must not reach the machine's.
		os.Setenv(virt.URIVariable, "qemu:///system?socket="+cache+"/none")
	}
	m.Run()
}

// labs counts those that have not ended.
var labs atomic.Int32

// A lab is a real daemon on its own folder and socket.
type lab struct {
	*testing.T
	dir    string
	daemon *exec.Cmd
	log    *process.Tail
	// flags and env are given at every start.
	flags, env []string
}

// unstarted is a lab whose daemon is yet to start. Its end checks the host and the store.
func unstarted(t *testing.T) *lab {
	l := &lab{T: t, dir: hosttest.Dir(t), log: process.NewTail(quantity.MiB)}
	labs.Add(1)
	t.Cleanup(func() { labs.Add(-1) })
	t.Cleanup(l.finish)
	return l
}

func newLab(t *testing.T) *lab {
	l := unstarted(t)
	l.start()
	return l
}

// newDatabaseLab starts with the databases that earlier tests loaded.
func newDatabaseLab(t *testing.T) *lab {
	hosttest.Program(t, "mariadbd")
	l := newLab(t)
	snapshots, cache := l.data("snapshots"), os.Getenv(snapshotCache)
	hosttest.Must(t, exec.Command("cp", "-al", cache, snapshots).Run())
	t.Cleanup(func() { _ = exec.Command("cp", "-aln", snapshots+"/.", cache).Run() })
	return l
}

func (l *lab) data(parts ...string) string {
	return filepath.Join(append([]string{l.dir, "data"}, parts...)...)
}

func (l *lab) socket() string { return filepath.Join(l.dir, "socket") }

// overridden keeps only the last value of each flag, as harnessd refuses a second.
func overridden(args []string) (kept []string) {
	for len(args) > 0 {
		flag := args[0]
		if args = args[1:]; !strings.Contains(flag, "=") {
			flag, args = flag+"="+args[0], args[1:]
		}
		name, _, _ := strings.Cut(flag, "=")
		kept = append(slices.DeleteFunc(kept, func(earlier string) bool { return strings.HasPrefix(earlier, name+"=") }), flag)
	}
	return kept
}

func (l *lab) command(args ...string) *exec.Cmd {
	cmd := exec.Command("/proc/self/exe", overridden(slices.Concat([]string{"--data-dir", l.data(), "--socket", l.socket()}, l.flags, args))...)
	cmd.Env = append(os.Environ(), asDaemon+"=1", "GORACE=atexit_sleep_ms=0", "SECRET=of the daemon")
	cmd.Env = append(cmd.Env, l.env...)
	return cmd
}

func (l *lab) launch(cmd *exec.Cmd) {
	l.Helper()
	l.daemon, cmd.Stderr = cmd, l.log
	hosttest.Must(l, cmd.Start())
}

func (l *lab) start() {
	l.Helper()
	l.launch(l.command())
	l.awaitDaemon()
}

func (l *lab) awaitDaemon() {
	l.Helper()
	hosttest.Await(l, "the daemon to listen", func() bool { _, _, ok := l.try("list"); return ok })
}

func (l *lab) stop(signal syscall.Signal) {
	l.Helper()
	hosttest.Must(l, l.daemon.Process.Signal(signal))
	if err := l.daemon.Wait(); err != nil && signal != syscall.SIGKILL {
		l.Errorf("the daemon ended with %v", err)
	}
	l.daemon = nil
}

func (l *lab) finish() {
	if l.daemon != nil {
		l.stop(syscall.SIGTERM)
		l.requireClean()
		if err := store.Verify(l.data(daemon.StoreFile)); err != nil {
			l.Error(err)
		}
	}
	if log := l.log.String(); l.Failed() || strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
		l.Errorf("the daemon's log:\n%s", log)
	}
}

func (l *lab) awaitStatus(name, what string, happened func(campaign.Status) bool) (s campaign.Status) {
	l.Helper()
	hosttest.Await(l, what, func() bool {
		if s = l.status(name); s.State.Ended() && !happened(s) {
			l.Fatalf("%s ended before %s: %+v", name, what, s)
		}
		return happened(s)
	})
	return s
}

// awaitWindow returns while the run after so many is being measured.
func (l *lab) awaitWindow(name string, after int) {
	l.Helper()
	l.awaitStatus(name, fmt.Sprint("window ", after+1), func(s campaign.Status) bool {
		return s.Runs == after && s.Current != nil && s.Current.Phase == "measuring"
	})
}

// try runs harnessctl.
func (l *lab) try(args ...string) (stdout, stderr string, ok bool) {
	var out, errs bytes.Buffer
	status := cli.Main(l.Context(), append([]string{"--socket", l.socket()}, args...), &out, &errs)
	return out.String(), errs.String(), status == 0
}

func (l *lab) ctl(args ...string) string {
	l.Helper()
	stdout, stderr, ok := l.try(args...)
	if !ok {
		l.Fatalf("harnessctl %q failed: %s", args, stderr)
	}
	return stdout
}

// refused requires a command to fail, saying each of these things.
func (l *lab) refused(args []string, says ...string) {
	l.Helper()
	_, stderr, ok := l.try(args...)
	for _, want := range says {
		if ok || !strings.Contains(stderr, want) {
			l.Errorf("harnessctl %q does not fail with %q: %s", args, want, stderr)
		}
	}
}

func (l *lab) write(name, contents string) string {
	l.Helper()
	path := filepath.Join(l.dir, name)
	hosttest.Must(l, os.WriteFile(path, []byte(contents), 0o755))
	return path
}

// experiment writes a file for a campaign of that name.
func (l *lab) experiment(name string, lines ...string) string {
	return l.write(name+".yaml", "name: "+name+"\n"+strings.Join(lines, "\n"))
}

func decode[T any](l *lab, args ...string) (value T) {
	l.Helper()
	hosttest.Must(l, json.Unmarshal([]byte(l.ctl(append(args, "--format", "json")...)), &value))
	return value
}

func (l *lab) status(name string) campaign.Status { return decode[campaign.Status](l, "status", name) }

func (l *lab) runs(name string) []results.JudgedRun {
	return decode[[]results.JudgedRun](l, "export", name, "--runs")
}

// A row is a line of CSV by column.
type row map[string]string

func (r row) number(column string) float64 {
	n, err := strconv.ParseFloat(r[column], 64)
	if err != nil {
		return -1
	}
	return n
}

func (l *lab) table(args ...string) (rows []row) {
	l.Helper()
	lines, err := csv.NewReader(strings.NewReader(l.ctl(append(args, "--format", "csv")...))).ReadAll()
	hosttest.Must(l, err)
	for _, line := range lines[1:] {
		r := row{}
		for i, column := range lines[0] {
			r[column] = line[i]
		}
		rows = append(rows, r)
	}
	return rows
}

func (l *lab) cgroups() (dirs []string) {
	prefix, err := testbed.Prefix(l.data())
	hosttest.Must(l, err)
	_ = filepath.WalkDir("/sys/fs/cgroup", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.Contains(entry.Name(), prefix) {
			dirs = append(dirs, path)
		}
		return nil
	})
	return dirs
}

// workers lists the live processes that the lab's daemon started, by the home that it gives them.
func (l *lab) workers() (pids []int) {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environments {
		if environment, _ := os.ReadFile(path); bytes.Contains(environment, []byte("HOME="+l.data())) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func (l *lab) requireClean() {
	l.Helper()
	_, err := os.Stat(l.data("scratch"))
	mounts, _ := os.ReadFile("/proc/self/mountinfo")
	if cgroups := l.cgroups(); cgroups != nil || l.workers() != nil || l.guests() != nil || err == nil || bytes.Contains(mounts, []byte(l.data("scratch"))) {
		l.Errorf("the host is not clean: cgroups %v, processes %v, guests %v, scratch: %v", cgroups, l.workers(), l.guests(), err)
	}
}
