package libvirt

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"harness/internal/actuator/virt"
	"harness/internal/collector"
	"harness/internal/quantity"
	"harness/internal/testbed"
)

// guestWork is where a guest has its copy of the trial's directory.
const guestWork = "/run/harness"

// workDiskMaker is the program that makes a guest's work disk.
const workDiskMaker = "mke2fs"

// makeWorkDisk writes a sparse filesystem that can grow into the host's free space.
func makeWorkDisk(ctx context.Context, m *testbed.Machine, path, folder string) error {
	free, err := m.Free()
	if err != nil {
		return err
	}
	size := strconv.FormatInt(int64(min(free, 256*quantity.GiB)/quantity.MiB), 10) + "M"
	// A lazy initialisation would go on inside the measuring window, and a new sparse file reads as zeros already.
	args := []string{workDiskMaker, "-q", "-t", "ext4", "-T", "largefile", "-E", "lazy_itable_init=0,lazy_journal_init=1", "-d", folder, path, size}
	if output, err := m.Run(ctx, testbed.Program{Args: args, Dir: "/", Root: true}); err != nil {
		return fmt.Errorf("cannot make the guest's work disk (%w): %s", err, output)
	}
	return nil
}

func guestEnv(env []string) []string {
	return append([]string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=" + guestWork, "TMPDIR=" + guestWork, "LC_ALL=C.UTF-8"}, env...)
}

// shell runs a fixed script of the harness's own in the first guest, to its end.
func (g *guests) shell(ctx context.Context, script string) error {
	ctx, cancel := context.WithTimeout(ctx, testbed.StartTimeout)
	defer cancel()
	p, err := g.domains[0].Launch([]string{"/bin/sh", "-ec", script}, guestEnv(nil))
	if err != nil {
		return err
	}
	exit, err := p.Wait(ctx)
	if err == nil && exit.Status != 0 {
		err = fmt.Errorf("the guest failed to run %q: %s", script, exit.Stderr)
	}
	return err
}

// Stage returns once the first guest's agent answers, and has mounted the work disk.
func (g *guests) Stage(ctx context.Context, task testbed.Task) (testbed.Execution, error) {
	err := g.await(ctx, "agent (qemu-guest-agent)", func(context.Context) (bool, error) { return g.domains[0].Ping() == nil, nil })
	if err != nil {
		return nil, err
	}
	// The agent answers early in a boot, whose rest must not fall in the window.
	return &execution{guests: g, task: task}, g.shell(ctx, `! command -v systemctl || systemctl is-system-running --wait || true
disk=$(grep -l `+virt.WorkSerial+` /sys/block/*/serial); disk=${disk%/serial}; mkdir -p "$HOME"; mount -t ext4 "/dev/${disk##*/}" "$HOME"; sync`)
}

// glance is the time between two looks at the console, and so the error in a task's time.
const glance = 5 * time.Millisecond

// An execution is timed by the host's clock, from marks that it leaves on the
// console. Asking the agent instead would spend the guest's CPU quota.
type execution struct {
	*guests
	task    testbed.Task
	process virt.Process
	outcome testbed.Outcome
}

// wrapper takes a token, the bytes of output to keep, and then the program's arguments, which it never interprets.
// The port is opened for each mark, because a login prompt hangs up on those who hold it.
const wrapper = `token=$1 keep=$2; shift 2; cd "$HOME"; exec 3>&1
{ { echo "$token begins" >/dev/ttyS0; (exec "$@" 3>&-); echo "$token ends $?." >/dev/ttyS0; } | tail -c "$keep" >&3; } 2>&1 | tail -c "$keep" >&2`

var errTimedOut = errors.New("timed out")

func (x *execution) Run(ctx context.Context, window testbed.Window) (client time.Duration, err error) {
	token, p := rand.Text()[:8], x.task.Program
	args := append([]string{"/bin/sh", "-c", wrapper, "sh", token, strconv.FormatInt(int64(testbed.OutputTail), 10)}, p.Args...)
	if x.process, err = x.domains[0].Launch(args, guestEnv(p.Env)); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, x.task.Timeout, errTimedOut)
	defer cancel()
	began, err := x.follow(ctx, regexp.MustCompile(token+` (?:begins|ends (\d+)\.)`), window.Open)
	if !began {
		return 0, fmt.Errorf("%s did not begin (%w); the guest must have its first serial port as /dev/ttyS0", p.Args[0], err)
	}
	window.Close()
	if errors.Is(err, errTimedOut) {
		x.outcome.TimedOut = true
		return 0, nil
	}
	return 0, err
}

// follow calls begun, on a goroutine of its own, once the program has begun. It returns after both have ended.
func (x *execution) follow(ctx context.Context, mark *regexp.Regexp, begun func()) (bool, error) {
	const checkEvery = time.Second
	var began time.Time
	for checked := time.Now(); ; time.Sleep(glance) {
		marks, now := mark.FindAllStringSubmatch(x.domains[0].Console(testbed.LogTail), -1), time.Now()
		if len(marks) > 0 && began.IsZero() {
			began = now
			done := make(chan struct{})
			defer func() { <-done }()
			go func() { defer close(done); begun() }()
		}
		if len(marks) > 0 && marks[len(marks)-1][1] != "" {
			x.outcome.Elapsed, x.outcome.Resolution = now.Sub(began), glance
			if status := marks[len(marks)-1][1]; status != "0" {
				x.outcome.Err = errors.New("exit status " + status)
			}
			return true, nil
		}
		var stopped error
		if now.Sub(checked) > checkEvery {
			checked, stopped = now, x.running()
		}
		if err := cmp.Or(context.Cause(ctx), stopped); err != nil {
			return !began.IsZero(), err
		}
	}
}

func (x *execution) Outcome(ctx context.Context, trace collector.Trace) (testbed.Outcome, error) {
	outcome := x.outcome
	if outcome.TimedOut {
		return outcome, nil
	}
	const timeout = 20 * time.Second
	brief, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the program left a process that held its output open for %v; have it wait for its children", timeout))
	defer cancel()
	exit, err := x.process.Wait(brief)
	outcome.Stdout, outcome.Stderr = string(exit.Stdout), string(exit.Stderr)
	if err != nil || outcome.Err != nil {
		return outcome, err
	}
	// What reaches the disk only now had stayed in the guest's page cache.
	if err := x.shell(ctx, "sync"); err != nil {
		return outcome, err
	}
	outcome.Dirtied = -trace.First.Written
	for _, domain := range x.domains {
		usage, err := domain.Usage()
		if err != nil {
			return outcome, err
		}
		outcome.Dirtied += usage.Written
	}
	return outcome, nil
}
