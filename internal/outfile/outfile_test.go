package outfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"harness/internal/hosttest"
)

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), not %q", path, got, err, want)
	}
}

func TestAFailureLeavesWhatWasThere(t *testing.T) {
	dir := t.TempDir()
	old := filepath.Join(dir, "old")
	hosttest.Must(t, os.WriteFile(old, []byte("before"), 0o600))
	half := func(file *os.File) error { return errors.Join(Bytes([]byte("half"))(file), io.ErrShortWrite) }
	for _, err := range []error{Replace(old, 0o666, half), Replace(old+"2", 0o666, half), Create(old+"3", 0o666, half)} {
		if !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("got %v", err)
		}
	}
	if err := Create(old, 0o666, Bytes(nil)); err == nil || !strings.Contains(err.Error(), "exists already") {
		t.Errorf("Create on a file gave %v", err)
	}
	holds(t, old, "before")
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestLinksAndModesAreKept(t *testing.T) {
	dir := t.TempDir()
	file, link, loop := filepath.Join(dir, "file"), filepath.Join(dir, "link"), filepath.Join(dir, "loop")
	hosttest.Must(t, errors.Join(os.Symlink("file", link), os.Symlink("loop", loop)))
	hosttest.Must(t, Replace(link, 0o600, Bytes([]byte("first"))))
	holds(t, file, "first")
	hosttest.Must(t, os.Chmod(file, 0o662))
	hosttest.Must(t, Replace(link, 0o600, Bytes([]byte("second"))))
	holds(t, file, "second")
	if info, err := os.Stat(file); err != nil || info.Mode() != 0o662 {
		t.Errorf("the file became %v, %v", info, err)
	}
	if err := Replace(loop, 0o600, Bytes(nil)); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("a loop of links gave %v", err)
	}
}

func TestStreamsAreWrittenDirectly(t *testing.T) {
	dir := t.TempDir()
	fifo, log := filepath.Join(dir, "fifo"), filepath.Join(dir, "log")
	hosttest.Must(t, syscall.Mkfifo(fifo, 0o600))
	reader, err := os.OpenFile(fifo, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	hosttest.Must(t, err)
	defer reader.Close()
	hosttest.Must(t, Replace(fifo, 0o666, Bytes([]byte("piped"))))
	if got, err := io.ReadAll(reader); err != nil || string(got) != "piped" {
		t.Errorf("the pipe gave %q, %v", got, err)
	}

	// This is what /dev/stdout leads to under `>> log`.
	hosttest.Must(t, os.WriteFile(log, []byte("one "), 0o600))
	open, err := os.OpenFile(log, os.O_WRONLY|os.O_APPEND, 0)
	hosttest.Must(t, err)
	defer open.Close()
	hosttest.Must(t, Replace(fmt.Sprint("/dev/fd/", open.Fd()), 0o666, Bytes([]byte("two "))))
	hosttest.Must(t, Bytes([]byte("three"))(open))
	holds(t, log, "one two three")
}
