package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"harness/internal/actuator/virt"
	"harness/internal/doctor"
	"harness/internal/hosttest"
	"harness/internal/record"
	"harness/internal/results"
)

// newGuestLab is a lab whose folder QEMU's user can pass through.
func newGuestLab(t *testing.T, libvirtd *hosttest.Libvirtd) *lab {
	l := unstarted(t)
	l.env = []string{virt.URIVariable + "=" + libvirtd.URI()}
	hosttest.Must(t, os.Chmod(l.dir, 0o711))
	l.start()
	return l
}

// guests lists the QEMU processes that use the lab's files.
func (l *lab) guests() (paths []string) {
	all, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range all {
		if args, _ := os.ReadFile(path); bytes.Contains(args, []byte("\x00-uuid\x00")) && bytes.Contains(args, []byte(l.data()+"/")) {
			paths = append(paths, path)
		}
	}
	return paths
}

// untouched fails the test if, by its end, any file of the folder has been written or given away.
func untouched(t *testing.T, dir string) {
	stamp := func() (stamps []string) {
		files, _ := filepath.Glob(dir + "/*")
		for _, file := range files {
			var stat syscall.Stat_t
			hosttest.Must(t, syscall.Stat(file, &stat))
			stamps = append(stamps, fmt.Sprint(file, stat.Ctim))
		}
		return stamps
	}
	before := stamp()
	t.Cleanup(func() {
		if after := stamp(); len(before) == 0 || !slices.Equal(before, after) {
			t.Errorf("the user's files changed from %v to %v", before, after)
		}
	})
}

// strain leaves a mark on both disks, and fails if an earlier trial's is there, or if the processor is older than
// current distributions need. It pecks with adjacent requests, four at once, which QEMU could merge.
const strain = `set -e
[ ! -e /mark ] && [ ! -e mark ]
touch /mark mark; sync
echo "cpus $(nproc), $(awk '/MemTotal/ { print int($2 / 1024) }' /proc/meminfo) MiB"
grep -q sse4_2 /proc/cpuinfo
case $1 in
spin) timeout 4 sh -c 'while :; do :; done' || true ;;
move) dd if=/dev/vda of=/dev/null bs=128K count=160 iflag=direct & dd if=/dev/zero of=file bs=128K count=160 oflag=direct; wait ;;
peck) echo 4 >/sys/block/vda/queue/max_sectors_kb; dd if=/dev/vda of=/dev/null bs=16K count=60 iflag=direct ;;
cache) dd if=/dev/zero of=file bs=1M count=12 ;;
die) echo last words >/dev/ttyS0; busybox poweroff -f ;;
esac`

func TestGuestsAreLimitedAndReset(t *testing.T) {
	guest := hosttest.Guest(t)
	untouched(t, guest)
	l := newGuestLab(t, hosttest.StartLibvirtd(t))
	l.write("strain.sh", strain)
	l.ctl("run", l.experiment("guests",
		fmt.Sprintf("testbed: {kind: libvirt, image: %[1]s/root.img, kernel: %[1]s/vmlinuz, initrd: %[1]s/initrd, cmdline: console=ttyS0 quiet no_timer_check}", guest),
		command(`run: [sh, strain.sh, "{{work}}"], inputs: [strain.sh], metrics: {cpus: {regex: 'cpus (\d+)', direction: higher}, seen: {regex: '(\d+) MiB', direction: higher}}`),
		"space: {work: [spin, move, peck, cache, die], cpu: [30%, 100%], io: [4MiB/s], iops: [60], vcpus: [1, 2], memory: [256MiB, 384MiB], cpuset: ['0-1']}",
		`constraints: ['(work == "spin") == (cpu < 1)', '(work == "spin") == (vcpus == 2)', '(work == "move") == (memory == 384)']`, once))
	status, runs := l.status("guests"), map[string]results.JudgedRun{}
	for _, run := range l.runs("guests") {
		runs[run.Config["work"].String()] = run
	}
	for _, work := range []string{"spin", "move", "peck"} {
		run := runs[work]
		if memory := run.Config["memory"].Float(); run.Status != results.Accepted || run.Metrics["cpus"] != run.Config["vcpus"].Float() ||
			run.Metrics["seen"] > memory || run.Metrics["seen"] < memory-64 || len(run.Trace) < 3 || run.Emulated != status.Environment.Emulated {
			t.Errorf("%s: %+v, %+v", work, run, run.Fault)
		}
	}
	hosttest.Near(t, "the guest's CPU", float64(runs["spin"].Use.CPU), 0.3, 0.1)
	hosttest.Near(t, "the guest's reads", runs["move"].Use.Read.MiBps(), 4, 0.1)
	hosttest.Near(t, "the guest's writes", runs["move"].Use.Write.MiBps(), 4, 0.1)
	hosttest.Near(t, "the guest's operations", runs["peck"].Use.ReadIOPS, 60, 0.1)
	if got := fmt.Sprint(runs["spin"].Bottleneck, " ", runs["peck"].Bottleneck); got != "cpu iops" {
		t.Errorf("the bottlenecks are %s", got)
	}
	if run := runs["cache"]; run.Status != results.Invalid || !strings.Contains(run.Reason, "passed the throttle") {
		t.Errorf("writes left in the guest's cache gave %+v", run.Verdict)
	}
	if fault := runs["die"].Fault; fault == nil || fault.Kind != record.Crashed || !strings.Contains(fault.Log, "last words") {
		t.Errorf("a guest that died gave %+v", fault)
	}
	if warned := strings.Contains(fmt.Sprint(status.Warnings), "emulated"); warned != status.Environment.Emulated {
		t.Errorf("%q, of %+v", status.Warnings, status.Environment)
	}
}

func TestLibvirtTroubleLeavesNothing(t *testing.T) {
	t.Parallel()
	libvirtd := hosttest.StartLibvirtd(t)
	l, neighbour := newGuestLab(t, libvirtd), newGuestLab(t, libvirtd)
	blank := func(l *lab, name, keys string) string {
		image := l.write(name+".img", strings.Repeat("\x00", 1<<20))
		return l.experiment(name, "testbed: {kind: libvirt, memory: 64MiB, image: "+image+keys+"}", command("run: ['true']"), "space: {cpu: [50%]}", once)
	}
	boot := func(l *lab, name string) {
		l.ctl("run", "--detach", blank(l, name, ""))
		hosttest.Await(l, "a guest", func() bool { return l.guests() != nil })
	}
	findings := decode[[]doctor.Finding](l, "doctor")
	for _, check := range []string{"libvirt", "linked guests"} {
		if !slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Check == check && f.Verdict == doctor.OK }) {
			t.Errorf("%+v", findings)
		}
	}
	shared := l.write("shared.xml", `<domain><devices><filesystem type="mount"><source dir="/srv"/><target dir="srv"/></filesystem></devices></domain>`)
	for want, keys := range map[string]string{
		"there is no kernel /boot/none": ", kernel: /boot/none",
		"is not a domain's XML":         ", xml: " + l.write("notes.xml", "notes"),
		"would escape":                  ", xml: " + shared,
		"is more than this host's":      ", vcpus: 1000",
	} {
		l.refused([]string{"plan", blank(l, "bad", keys)}, want)
	}
	l.refused([]string{"run", l.experiment("bad", "testbed: {kind: libvirt, image: /srv/none.qcow2}", tpccWorkload, "space: {cpu: [1]}")}, "there is no image /srv/none.qcow2")
	l.refused([]string{"run", blank(l, "silent", ", boot_timeout: 1s")}, "did not answer within 1s", "the console of guest")
	if runs := l.runs("silent"); len(runs) != 1 || runs[0].Fault.Kind != record.Hung {
		t.Errorf("%+v", runs)
	}
	l.requireClean()
	l.write("silent.img", strings.Repeat("\x01", 1<<20))
	l.ctl("resume", "silent")
	l.refused([]string{"watch", "silent"}, "has changed since the campaign began")

	boot(neighbour, "other")
	boot(l, "killed")
	left := l.guests()
	l.stop(syscall.SIGKILL)
	if !slices.Equal(l.guests(), left) {
		t.Fatal("the guest did not outlive its daemon")
	}
	l.start()
	l.ctl("cancel", "killed")
	l.requireClean()
	if s := neighbour.status("other"); neighbour.guests() == nil || s.State != record.Running || s.Runs != 0 {
		t.Errorf("another daemon's domain was hit: %+v", s)
	}

	libvirtd.Stop(syscall.SIGKILL)
	neighbour.refused([]string{"watch", "other"}, "lost the connection to libvirt")
	neighbour.requireClean()
	l.refused([]string{"plan", blank(l, "bad", "")}, "no libvirtd is listening")
}
