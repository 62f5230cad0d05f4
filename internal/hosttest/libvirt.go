package hosttest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// Guest returns the folder of a guest that scripts/guest built.
func Guest(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("HARNESS_TEST_GUEST")
	Need(t, dir != "", "HARNESS_TEST_GUEST to name a folder made by scripts/guest")
	return dir
}

// Libvirtd is a real libvirtd of the test's own.
type Libvirtd struct {
	t   testing.TB
	dir string
	cmd *exec.Cmd
}

// StartLibvirtd returns once it listens.
func StartLibvirtd(t testing.TB) *Libvirtd {
	t.Helper()
	Program(t, "libvirtd")
	Program(t, "qemu-img")
	Program(t, "tini")
	l := &Libvirtd{t: t, dir: OpenDir(t)}
	l.start()
	t.Cleanup(func() { l.Stop(syscall.SIGTERM) })
	return l
}

// OpenDir is like Dir, but QEMU's user can pass through it.
func OpenDir(t testing.TB) string {
	t.Helper()
	dir := Dir(t)
	Must(t, os.Chmod(dir, 0o711))
	return dir
}

// URI is the value for virt.URIVariable.
func (l *Libvirtd) URI() string { return "qemu:///system?socket=" + l.socket() }

func (l *Libvirtd) socket() string { return filepath.Join(l.dir, "run", "libvirt-sock") }

// checkout is found at the start, when a test is still in its package's folder.
var checkout = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		_, err := os.Stat(filepath.Join(dir, "go.mod"))
		if err == nil {
			break
		}
	}
	return dir
}()

func (l *Libvirtd) start() {
	l.t.Helper()
	l.cmd = exec.Command(filepath.Join(checkout, "scripts/libvirtd"), l.dir)
	Must(l.t, l.cmd.Start())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		conn, err := net.Dial("unix", l.socket())
		if err == nil {
			conn.Close()
			return
		}
		if time.Now().After(deadline) {
			l.t.Fatal("libvirtd did not start:", err)
		}
	}
}

// Stop ends it, and leaves its domains running.
func (l *Libvirtd) Stop(signal syscall.Signal) {
	if l.cmd != nil {
		written, err := os.ReadFile(filepath.Join(l.dir, "pid"))
		Must(l.t, err)
		pid, err := strconv.Atoi(string(written))
		Must(l.t, err)
		Must(l.t, syscall.Kill(pid, signal))
		_ = l.cmd.Wait() // It ended by that signal.
		l.cmd = nil
	}
}
