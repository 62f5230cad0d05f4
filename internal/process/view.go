package process

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// ownMounts gives this thread, and the processes that it starts, a mount namespace from which nothing reaches the host's.
func ownMounts() error {
	if err := unix.Unshare(unix.CLONE_NEWNS | unix.CLONE_FS); err != nil {
		return err
	}
	return unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, "")
}

func bindOverItself(dir string) error { return unix.Mount(dir, dir, "", unix.MS_BIND|unix.MS_REC, "") }

func makeReadOnly(dir string) error {
	var stat unix.Statfs_t
	if err := errors.Join(unix.Statfs(dir, &stat), bindOverItself(dir)); err != nil {
		return err
	}
	// A remount sets every flag anew. These have the same values in statfs.
	kept := uintptr(stat.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
	return unix.Mount("", dir, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|kept, "")
}

// arrangeMounts sets up the files that a program sees, on the thread that will start it.
func arrangeMounts(spec Spec) error {
	if err := reveal(spec.Reveal, spec.User); err != nil || spec.ReadOnly == "" && spec.Opens == nil {
		return err
	}
	if err := ownMounts(); errors.Is(err, unix.EPERM) || errors.Is(err, unix.EINVAL) {
		// A container may have the right to make cgroups and lack this one, and a chroot's root may be no mount.
		spec.Opens.fail(fmt.Errorf("cannot make a mount namespace: %w", err))
		return nil
	} else if err != nil {
		return err
	}
	if spec.ReadOnly != "" {
		if err := makeReadOnly(spec.ReadOnly); err != nil {
			return fmt.Errorf("cannot make %s read-only: %w", spec.ReadOnly, err)
		}
	}
	if spec.Opens != nil {
		spec.Opens.fail(spec.Opens.watchMounts(spec.Dir))
	}
	return nil
}
