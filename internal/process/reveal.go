package process

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// reveal makes dir reachable for the user's processes that this thread starts,
// as when the data directory is inside a private home. In a mount namespace of
// the thread's own, an empty directory covers the closed one, and only dir is
// mounted back into it. No permission on the host changes.
func reveal(dir string, user User) error {
	closed := ""
	for above := filepath.Dir(dir); dir != "" && above != "/"; above = filepath.Dir(above) {
		if !user.canEnter(above) {
			closed = above
		}
	}
	if closed == "" {
		return nil
	}
	if err := mountThrough(closed, dir); err != nil {
		return fmt.Errorf("user %d cannot enter %s, and mounting around it failed (%w); use a data directory such as /var/lib/harness", user.UID, closed, err)
	}
	return nil
}

func mountThrough(closed, dir string) error {
	if err := ownMounts(); err != nil {
		return err
	}
	held, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer held.Close()
	if err := unix.Mount("harness", closed, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=0755,size=64k"); err != nil {
		return err
	}
	unix.Umask(0o022) // The thread's own since the unshare.
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return unix.Mount(fmt.Sprintf("/proc/self/fd/%d", held.Fd()), dir, "", unix.MS_BIND|unix.MS_REC, "")
}
