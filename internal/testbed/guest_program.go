package testbed

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"harness/internal/actuator/virt"
	"harness/internal/quantity"
)

// guestWork is where a guest has its copy of the trial's directory.
const guestWork = "/run/harness"

// WorkDiskMaker is the program that makes a guest's work disk.
const WorkDiskMaker = "mke2fs"

// makeWorkDisk writes a sparse filesystem that can grow into the host's free space.
func (m *Machine) makeWorkDisk(ctx context.Context, path, folder string) error {
	free, err := m.Free()
	if err != nil {
		return err
	}
	size := strconv.FormatInt(int64(min(free, 256*quantity.GiB)/quantity.MiB), 10) + "M"
	// A lazy initialisation would go on inside the measuring window, and a new sparse file reads as zeros already.
	args := []string{WorkDiskMaker, "-q", "-t", "ext4", "-T", "largefile", "-E", "lazy_itable_init=0,lazy_journal_init=1", "-d", folder, path, size}
	if output, err := m.Run(ctx, Program{Args: args, Dir: "/", Root: true}); err != nil {
		return fmt.Errorf("cannot make the guest's work disk (%w): %s", err, output)
	}
	return nil
}

func guestEnv(env []string) []string {
	return append([]string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=" + guestWork, "TMPDIR=" + guestWork, "LC_ALL=C.UTF-8"}, env...)
}

// shell runs a fixed script of the harness's own in the first guest, to its end.
func (g *Guests) shell(ctx context.Context, script string) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	p, err := g.Domains[0].Launch([]string{"/bin/sh", "-ec", script}, guestEnv(nil))
	if err != nil {
		return err
	}
	exit, err := p.Wait(ctx)
	if err == nil && exit.Status != 0 {
		err = fmt.Errorf("the guest failed to run %q: %s", script, exit.Stderr)
	}
	return err
}

// AwaitWork returns once the first guest's agent answers, and has mounted the work disk.
func (g *Guests) AwaitWork(ctx context.Context) error {
	if err := g.await(ctx, "agent (qemu-guest-agent)", func(context.Context) error { return g.Domains[0].Ping() }); err != nil {
		return err
	}
	// The agent answers early in a boot, whose rest must not fall in the window.
	return g.shell(ctx, `! command -v systemctl || systemctl is-system-running --wait || true
disk=$(grep -l `+virt.WorkSerial+` /sys/block/*/serial); disk=${disk%/serial}; mkdir -p "$HOME"; mount -t ext4 "/dev/${disk##*/}" "$HOME"; sync`)
}

// Flush has the first guest write out its page cache.
func (g *Guests) Flush(ctx context.Context) error { return g.shell(ctx, "sync") }

// GuestExit is how a program in a guest ended.
type GuestExit struct {
	Status  int
	Elapsed time.Duration
}

// Glance is the time between two looks at the console, and so the error in Elapsed.
const Glance = 5 * time.Millisecond

// A GuestProgram is timed by the host's clock, from marks that it leaves on the
// console. Asking the agent instead would spend the guest's CPU quota.
type GuestProgram struct {
	guests  *Guests
	process virt.Process
	marks   *regexp.Regexp
}

// wrapper takes a token, the bytes of output to keep, and then the program's arguments, which it never interprets.
// The port is opened for each mark, because a login prompt hangs up on those who hold it.
const wrapper = `token=$1 keep=$2; shift 2; cd "$HOME"; exec 3>&1
{ { echo "$token begins" >/dev/ttyS0; (exec "$@" 3>&-); echo "$token ends $?." >/dev/ttyS0; } | tail -c "$keep" >&3; } 2>&1 | tail -c "$keep" >&2`

// Launch starts a program in the first guest's work disk, and keeps the end of each of its streams.
func (g *Guests) Launch(args, env []string, keep quantity.Bytes) (*GuestProgram, error) {
	token := rand.Text()[:8]
	process, err := g.Domains[0].Launch(append([]string{"/bin/sh", "-c", wrapper, "sh", token, strconv.FormatInt(int64(keep), 10)}, args...), guestEnv(env))
	return &GuestProgram{g, process, regexp.MustCompile(token + ` (?:begins|ends (\d+)\.)`)}, err
}

// Wait calls begun, on a goroutine of its own, once the program has begun. It returns after both have ended.
func (p *GuestProgram) Wait(ctx context.Context, begun func()) (GuestExit, error) {
	const checkEvery = time.Second
	var began time.Time
	for checked := time.Now(); ; time.Sleep(Glance) {
		marks, now := p.marks.FindAllStringSubmatch(p.guests.Domains[0].Console(LogTail), -1), time.Now()
		if len(marks) > 0 && began.IsZero() {
			began = now
			done := make(chan struct{})
			defer func() { <-done }()
			go func() { defer close(done); begun() }()
		}
		if len(marks) > 0 && marks[len(marks)-1][1] != "" {
			status, err := strconv.Atoi(marks[len(marks)-1][1])
			return GuestExit{status, now.Sub(began)}, err
		}
		var stopped error
		if now.Sub(checked) > checkEvery {
			checked, stopped = now, p.guests.Running()
		}
		if err := cmp.Or(context.Cause(ctx), stopped); err != nil {
			return GuestExit{}, err
		}
	}
}

// Output waits for the end of what an ended program printed.
func (p *GuestProgram) Output(ctx context.Context) (stdout, stderr string, err error) {
	const patience = 20 * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("the program left a process that held its output open for %v; have it wait for its children", patience))
	defer cancel()
	exit, err := p.process.Wait(ctx)
	return string(exit.Stdout), string(exit.Stderr), err
}
