package process_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"harness/internal/hosttest"
	"harness/internal/process"
	"harness/internal/quantity"
)

func TestProgramRunsOnlyAfterJoiningAndSeesOnlyItsFolder(t *testing.T) {
	closed := hosttest.Dir(t)
	user, err := process.LookupUser("nobody")
	hosttest.Must(t, err)
	dir := filepath.Join(closed, "own")
	hosttest.Must(t, errors.Join(os.Mkdir(dir, 0o700), os.Chown(dir, user.UID, user.GID), os.WriteFile(filepath.Join(closed, "secret"), nil, 0o644)))
	printed := process.NewTail(quantity.KiB)
	p, err := process.Start(process.Spec{
		Path: "/bin/sh", Args: []string{"sh", "-c", `touch "$PWD/ran"; id -un; ls ..`}, Dir: dir, Reveal: dir, User: user, Stdout: printed,
		Join: func(int) error {
			time.Sleep(200 * time.Millisecond)
			if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
				t.Error("the program ran before it had joined its cgroup")
			}
			return nil
		},
	})
	hosttest.Must(t, err)
	hosttest.Must(t, p.Wait().Err)
	if _, err := os.Stat(filepath.Join(dir, "ran")); err != nil || printed.String() != "nobody\nown\n" {
		t.Errorf("printed %q, %v", printed, err)
	}
	if mounts, _ := os.ReadFile("/proc/self/mountinfo"); strings.Contains(string(mounts), closed) {
		t.Error("the mount leaked out of the program's namespace")
	}
}

func TestProgramThatCannotJoinNeverRuns(t *testing.T) {
	marker, refusal := filepath.Join(t.TempDir(), "ran"), errors.New("refused")
	_, err := process.Start(process.Spec{
		Path: "/bin/sh", Args: []string{"sh", "-c", `touch "$0"`, marker}, User: process.User{UID: os.Geteuid()}, Join: func(int) error { return refusal },
	})
	if _, statErr := os.Stat(marker); !errors.Is(err, refusal) || statErr == nil {
		t.Errorf("%v, %v", err, statErr)
	}
}

func TestRootIsNoWorkloadUser(t *testing.T) {
	if _, err := process.LookupUser("root"); err == nil {
		t.Error("accepted root")
	}
}

func TestTailKeepsTheEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1, 20).Draw(t, "limit")
		tail, all := process.NewTail(quantity.Bytes(limit)), ""
		for _, piece := range rapid.SliceOf(rapid.StringMatching(`[a-z]{0,50}`)).Draw(t, "pieces") {
			_, _ = tail.Write([]byte(piece))
			all += piece
		}
		if want := all[max(0, len(all)-limit):]; tail.String() != want {
			t.Fatalf("%q, not %q", tail, want)
		}
	})
}
