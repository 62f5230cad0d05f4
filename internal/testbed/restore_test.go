package testbed_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"harness/internal/hosttest"
)

// contents describes each path under a folder by all that a program could tell of it.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	all, firstNames := map[string]string{}, map[uint64]string{}
	hosttest.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		hosttest.Must(t, err)
		info, err := entry.Info()
		hosttest.Must(t, err)
		name, stat := strings.TrimPrefix(path, dir), info.Sys().(*syscall.Stat_t)
		if firstNames[stat.Ino] == "" {
			firstNames[stat.Ino] = name
		}
		data, _ := os.Readlink(path)
		if data == "" {
			data = info.ModTime().String()
		}
		if entry.Type().IsRegular() {
			bytes, _ := os.ReadFile(path)
			data += fmt.Sprintf(" %d bytes %q, sparse %t", len(bytes), strings.ReplaceAll(string(bytes), "\x00", ""), stat.Blocks*512 < info.Size())
		}
		attributes, _ := unix.Llistxattr(path, nil)
		all[name] = fmt.Sprint(info.Mode(), " ", firstNames[stat.Ino], " ", attributes, " ", data)
		return nil
	}))
	return all
}

// scribble makes random changes of every kind, on few enough names that they collide.
// Every file gets one time, so that neither that nor its size tells it from another.
func scribble(random *rand.Rand, dir, outside string, attributes bool) {
	pick := func() (string, bool) {
		path := filepath.Join(dir, []string{"a", "b", "c", "d", "a/x", "b/y"}[random.IntN(6)])
		parent, err := os.Lstat(filepath.Dir(path))
		return path, err == nil && parent.IsDir()
	}
	for range 16 {
		path, reachable := pick()
		other, otherReachable := pick()
		if !reachable || !otherReachable {
			continue
		}
		if info, err := os.Lstat(path); err == nil && (!info.Mode().IsRegular() && !info.IsDir() || random.IntN(4) == 0) {
			_ = os.RemoveAll(path)
		}
		switch mode := fs.FileMode(random.IntN(0o1000)); random.IntN(12) {
		case 0:
			_ = os.Mkdir(path, 0o755)
		case 1:
			_ = os.Symlink(outside, path)
		case 2:
			_ = os.Link(other, path)
		case 3:
			_ = unix.Renameat2(unix.AT_FDCWD, path, unix.AT_FDCWD, other, unix.RENAME_EXCHANGE)
		case 4:
			_ = os.Chmod(path, mode)
		case 5:
			_ = os.Chmod(dir, mode)
		case 6:
			_ = os.Truncate(path, 64<<10)
		case 7:
			_ = unix.Mkfifo(path, 0o640)
		case 8:
			if attributes {
				_ = unix.Setxattr(path, "user.note", []byte("x"), 0)
			}
		default:
			_ = os.WriteFile(path, []byte{byte('a' + random.IntN(26))}, 0o644)
			_ = os.Chtimes(path, time.Unix(1e9, 0), time.Unix(1e9, 0))
		}
	}
}

func TestRestoreUndoesAnyChange(t *testing.T) {
	machine, outside := hosttest.Machine(t), t.TempDir()
	untouched := contents(t, outside)
	for seed := range uint64(30) {
		random, source := rand.New(rand.NewPCG(seed, 0)), hosttest.Dir(t)
		scribble(random, source, outside, false)
		for round := range 4 {
			dir, err := machine.Restore(t.Context(), source, "copy")
			hosttest.Must(t, err)
			if got, want := contents(t, dir), contents(t, source); !maps.Equal(got, want) {
				t.Fatalf("seed %d: %q, not %q", seed, got, want)
			}
			if round == 2 {
				scribble(random, source, outside, false)
			} else {
				scribble(random, dir, outside, true)
			}
		}
	}
	if now := contents(t, outside); !maps.Equal(now, untouched) {
		t.Errorf("a link led outside: %q", now)
	}
}

func TestRestoreCopiesOnlyWhatChanged(t *testing.T) {
	machine, source := hosttest.Machine(t), hosttest.Dir(t)
	hosttest.Must(t, os.WriteFile(filepath.Join(source, "large"), make([]byte, 16<<20), 0o644))
	hosttest.Must(t, os.Link(filepath.Join(source, "large"), filepath.Join(source, "twin")))
	var written [3]int64
	for i := range written {
		var before, after syscall.Rusage
		hosttest.Must(t, syscall.Getrusage(syscall.RUSAGE_SELF, &before))
		_, err := machine.Restore(t.Context(), source, "copy")
		hosttest.Must(t, err)
		hosttest.Must(t, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
		written[i] = (after.Oublock - before.Oublock) * 512
	}
	if written[1]+written[2] > 1<<20 {
		t.Errorf("the restores wrote %v bytes", written)
	}
}
