package testbed_test

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"harness/internal/hosttest"
	"harness/internal/testbed"
)

func TestRestoredFileIsReadFromTheDisk(t *testing.T) {
	machine, source := hosttest.Machine(t), t.TempDir()
	hosttest.Must(t, os.WriteFile(filepath.Join(source, "data"), make([]byte, 8<<20), 0o644))
	// The second time the file is unchanged, and so not copied.
	for range 2 {
		dir, err := machine.Restore(t.Context(), source, "copy")
		hosttest.Must(t, err)
		group, err := machine.Group("reader")
		hosttest.Must(t, err)
		p, err := machine.Launch(group, testbed.Program{Args: []string{"cat", "data"}, Dir: dir})
		hosttest.Must(t, err)
		hosttest.Must(t, p.Wait().Err)
		usage, err := group.Usage()
		hosttest.Must(t, err)
		hosttest.Near(t, "MiB read", usage.Read.MiB(), 8, 0.1)
	}
}

func TestClearingScratchSparesWhatIsMountedInIt(t *testing.T) {
	machine, precious := hosttest.Machine(t), t.TempDir()
	hosttest.Must(t, os.WriteFile(filepath.Join(precious, "kept"), nil, 0o644))
	dir, err := machine.Workspace("mounted")
	hosttest.Must(t, err)
	hosttest.Must(t, unix.Mount(precious, dir, "", unix.MS_BIND, ""))
	hosttest.Must(t, machine.ClearScratch())
	if _, err := os.Stat(filepath.Join(precious, "kept")); err != nil {
		t.Error(err)
	}
}
