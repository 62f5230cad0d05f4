package actuator_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"harness/internal/actuator"
	"harness/internal/hosttest"
	"harness/internal/process"
	"harness/internal/quantity"
	"harness/internal/testbed"
)

const mib = float64(quantity.MiB)

// strained starts a shell loop under limits, in a folder that holds a file named data.
func strained(t *testing.T, limits actuator.Limits, loop string) (*testbed.Machine, *actuator.Cgroup, *process.Process) {
	t.Helper()
	machine := hosttest.Machine(t)
	dir, err := machine.Workspace("test")
	hosttest.Must(t, err)
	hosttest.Must(t, os.WriteFile(filepath.Join(dir, "data"), make([]byte, 4<<20), 0o644))
	hosttest.Must(t, testbed.Evict(dir))
	group, err := machine.Group("test")
	hosttest.Must(t, err)
	hosttest.Must(t, group.Apply(limits))
	p, err := machine.Launch(group, testbed.Program{Args: []string{"sh", "-c", loop}, Dir: dir})
	hosttest.Must(t, err)
	return machine, group, p
}

// rate is how fast one of the kernel's counters rises.
func rate(t *testing.T, group testbed.Limiter, span time.Duration, counter func(actuator.Usage) float64) float64 {
	t.Helper()
	time.Sleep(300 * time.Millisecond)
	before, err := group.Usage()
	hosttest.Must(t, err)
	started := time.Now()
	time.Sleep(span)
	after, err := group.Usage()
	hosttest.Must(t, err)
	return (counter(after) - counter(before)) / time.Since(started).Seconds()
}

func TestLimitsBindAndLift(t *testing.T) {
	const (
		spin  = "while :; do :; done"
		read  = "while dd if=data of=/dev/null bs=64K iflag=direct; do :; done"
		write = "while dd if=/dev/zero of=out bs=64K count=64 oflag=direct conv=notrunc; do :; done"
	)
	for name, c := range map[string]struct {
		limits  actuator.Limits
		loop    string
		counter func(actuator.Usage) float64
		want    float64
	}{
		"cpu":   {actuator.Limits{CPU: 0.2}, spin, func(u actuator.Usage) float64 { return u.CPU.Seconds() }, 0.2},
		"read":  {actuator.Limits{Read: 4 << 20}, read, func(u actuator.Usage) float64 { return float64(u.Read) / mib }, 4},
		"write": {actuator.Limits{Write: 4 << 20}, write, func(u actuator.Usage) float64 { return float64(u.Written) / mib }, 4},
		"iops":  {actuator.Limits{IOPS: 100}, read, func(u actuator.Usage) float64 { return float64(u.ReadOps) }, 100},
	} {
		t.Run(name, func(t *testing.T) {
			_, group, _ := strained(t, c.limits, c.loop)
			hosttest.Near(t, "use", rate(t, group, 2*time.Second, c.counter), c.want, 0.1)
			hosttest.Must(t, group.Apply(actuator.Limits{}))
			if lifted := rate(t, group, time.Second/2, c.counter); lifted < 1.5*c.want {
				t.Errorf("use is %.3g with the limit of %.3g lifted", lifted, c.want)
			}
		})
	}
}

func TestCPUSetConfinesAProcess(t *testing.T) {
	_, _, p := strained(t, actuator.Limits{CPUSet: "0"}, "sleep 60")
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid()))
	if err != nil || !strings.Contains(string(status), "Cpus_allowed_list:\t0\n") {
		t.Errorf("%s, %v", status, err)
	}
}

func TestMemoryLimitKills(t *testing.T) {
	_, group, p := strained(t, actuator.Limits{Memory: 32 * quantity.MiB}, "exec dd if=/dev/zero of=/dev/null bs=128M count=1")
	exit := p.Wait()
	usage, err := group.Usage()
	if err != nil || exit.Err == nil || usage.OOMKills != 1 || usage.PeakMemory > 33*quantity.MiB {
		t.Errorf("exit %v, usage %+v, %v", exit.Err, usage, err)
	}
}

func TestVerifyNoticesOtherLimits(t *testing.T) {
	all := actuator.Limits{CPU: 0.333, Read: 1 << 20, Write: 3 << 20, IOPS: 500, Memory: 100_000_001, CPUSet: "0"}
	_, group, _ := strained(t, all, "sleep 60")
	for _, change := range []func(*actuator.Limits){
		func(l *actuator.Limits) { l.CPU = 0 }, func(l *actuator.Limits) { l.Read++ }, func(l *actuator.Limits) { l.Write = 0 },
		func(l *actuator.Limits) { l.IOPS++ }, func(l *actuator.Limits) { l.Memory *= 2 }, func(l *actuator.Limits) { l.CPUSet = "1" },
	} {
		other := all
		if change(&other); group.Verify(other) == nil {
			t.Errorf("%v passed for %v", all, other)
		}
	}
}

func TestReopeningRemovesOnlyWhatWasLeft(t *testing.T) {
	machine, _, left := strained(t, actuator.Limits{Write: 1 << 10}, "sleep 60 & exec dd if=/dev/zero of=out bs=1M count=9 oflag=direct")
	_, _, neighbour := strained(t, actuator.Limits{}, "sleep 60")
	own, err := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", left.Pid()))
	hosttest.Must(t, err)
	_, name, _ := strings.Cut(string(own), "/harness-")
	name, _, _ = strings.Cut(name, "\n")

	_, err = testbed.OpenMachine(machine.Dir(), "nobody")
	hosttest.Must(t, err)
	if left.Wait().Err == nil {
		t.Error("the process that was left was not killed")
	}
	if found, _ := exec.Command("find", "/sys/fs/cgroup", "-name", "harness-"+name).Output(); name == "" || len(found) > 0 {
		t.Errorf("cgroup %q is left at %s", name, found)
	}
	select {
	case <-neighbour.Exited():
		t.Error("another machine's process was killed")
	default:
	}
}
