// Package process starts programs unprivileged, and inside a cgroup before
// their first instruction. Of the project it imports only quantity.
package process

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"harness/internal/quantity"
)

// Spec says what to start.
type Spec struct {
	Path string
	// Args begins with the program's name.
	Args []string
	Env  []string
	Dir  string
	User User
	// Reveal is a directory that the user must be able to reach, whatever the
	// permissions of the directories above it.
	Reveal string
	// ReadOnly, if set, is a directory that the program cannot change.
	ReadOnly string
	// Opens, if set, is told of the files that the program opens outside Dir.
	Opens *Opens
	// OwnIPC gives it System V objects of its own, which end with its last process however that dies.
	OwnIPC bool
	// Join moves the process, stopped at its first instruction, into its cgroup.
	Join           func(pid int) error
	Stdout, Stderr io.Writer
}

// Exit is how a process ended. Its counts cover the children that it waited for.
type Exit struct {
	// Err is nil for an exit status of zero.
	Err     error
	Elapsed time.Duration
	// Dirtied is what it wrote to files on disks, whether or not that reached them.
	Dirtied quantity.Bytes
	// Handed is the bytes of its calls to write, whether to a file or a pipe.
	Handed quantity.Bytes
}

// Process is a started program.
type Process struct {
	cmd     *exec.Cmd
	exited  chan struct{}
	drained chan struct{}
	exit    Exit
}

// Start runs a program, which is killed if this process dies.
func Start(spec Spec) (*Process, error) {
	p := &Process{exited: make(chan struct{}), drained: make(chan struct{}), cmd: &exec.Cmd{
		Path: spec.Path, Args: spec.Args, Env: spec.Env, Dir: spec.Dir, Stdout: spec.Stdout, Stderr: spec.Stderr,
		// An orphan may hold the pipes open until its cgroup is removed.
		WaitDelay: time.Second,
		// Tracing is what stops the child at its first instruction. Its own
		// session keeps it from the daemon's terminal and that terminal's signals.
		SysProcAttr: &syscall.SysProcAttr{Credential: spec.User.credential(), Ptrace: true, Setsid: true, Pdeathsig: syscall.SIGKILL},
	}}
	started := make(chan error)
	onDisposableThread(func() {
		released, err := p.launch(spec)
		started <- err
		if err == nil {
			p.await(released)
		}
	})
	if err := <-started; err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", spec.Args[0], err)
	}
	return p, nil
}

// onDisposableThread runs work on a thread that ends with it. A tracer, the
// parent whose death kills a child, and a mount namespace are each per thread.
func onDisposableThread(work func()) {
	locked := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() {
			// The main thread never ends. Holding it forces the work onto another.
			onDisposableThread(work)
			runtime.UnlockOSThread()
			close(locked)
			return
		}
		close(locked)
		work()
	}()
	<-locked
}

func (p *Process) launch(spec Spec) (released time.Time, err error) {
	if err := arrangeMounts(spec); err != nil {
		return released, err
	}
	if spec.OwnIPC {
		if err := unix.Unshare(unix.CLONE_NEWIPC); err != nil {
			return released, fmt.Errorf("cannot make an IPC namespace (%w); give the daemon CAP_SYS_ADMIN", err)
		}
	}
	if err := p.cmd.Start(); err != nil {
		return released, err
	}
	pid := p.cmd.Process.Pid
	if err = waitFor(pid, unix.WSTOPPED|unix.WEXITED); err == nil {
		err = spec.Join(pid)
	}
	if err == nil {
		released, err = time.Now(), unix.PtraceDetach(pid)
	}
	if err != nil {
		_ = p.cmd.Process.Kill()
		// A traced child reports its stop before its death.
		_ = waitFor(pid, unix.WEXITED)
		_ = p.cmd.Wait()
	}
	return released, err
}

// waitFor blocks until the child is in one of the states, and leaves it unreaped.
func waitFor(pid, states int) error {
	for {
		if err := unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), states|unix.WNOWAIT, nil); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func (p *Process) await(released time.Time) {
	waitErr := waitFor(p.cmd.Process.Pid, unix.WEXITED)
	p.exit.Elapsed = time.Since(released)
	close(p.exited)
	// Only a process that has not been reaped has this count.
	if counts, err := os.ReadFile(fmt.Sprintf("/proc/%d/io", p.Pid())); err == nil {
		_, _ = fmt.Sscanf(string(counts), "rchar: %d\nwchar: %d", new(int64), &p.exit.Handed)
	}
	defer close(p.drained)
	if err := p.cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		p.exit.Err = cmp.Or(err, waitErr)
	}
	if p.cmd.ProcessState != nil {
		usage := p.cmd.ProcessState.SysUsage().(*syscall.Rusage)
		const block = 512
		p.exit.Dirtied = quantity.Bytes(usage.Oublock) * block
	}
}

// Pid is the process's id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Exited is closed the moment that the process ends.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait returns once the process has ended and its output has been read.
func (p *Process) Wait() Exit {
	<-p.drained
	return p.exit
}

// Signal does nothing to a process that has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }
