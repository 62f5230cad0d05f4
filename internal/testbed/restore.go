package testbed

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// copiers overlap one file's copy with another's wait for the disk.
const copiers = 4

// Restore makes a workspace equal to a source folder, on the disk and out of
// the page cache, where a read would escape the throttle. A file that still has
// the source's size and time is left alone, and the others are overwritten in
// place, which spares the filesystem freeing and allocating their blocks.
func (m *Machine) Restore(ctx context.Context, source, workspace string) (string, error) {
	if err := errors.Join(unmountBelow(m.scratch(workspace)), m.ensureWorkspace(workspace)); err != nil {
		return "", err
	}
	// Both folders have been the unprivileged user's, so no link in them may lead root elsewhere.
	from, err := os.OpenRoot(source)
	if err != nil {
		return "", err
	}
	defer from.Close()
	to, err := os.OpenRoot(m.scratch(workspace))
	if err != nil {
		return "", err
	}
	defer to.Close()
	if err := prune(from, to); err != nil {
		return "", err
	}
	files, ctx := errgroup.WithContext(ctx)
	files.SetLimit(copiers)
	walkErr := fs.WalkDir(from.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		switch {
		case entry.IsDir():
			err = to.MkdirAll(name, 0o700)
		case entry.Type().IsRegular():
			files.Go(func() error { return m.restoreFile(from, to, name) })
			return nil
		case entry.Type() == fs.ModeSymlink:
			var target string
			if target, err = from.Readlink(name); err == nil {
				err = to.Symlink(target, name)
			}
		default:
			return nil
		}
		return errors.Join(err, to.Lchown(name, m.user.UID, m.user.GID))
	})
	if err := files.Wait(); err != nil {
		return "", err
	}
	return m.scratch(workspace), walkErr
}

// prune keeps only the folders and files that the source has too.
func prune(from, to *os.Root) error {
	return fs.WalkDir(to.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if wanted, err := from.Lstat(name); err == nil && wanted.Mode().Type() == entry.Type() && (entry.IsDir() || isLoneFile(entry)) {
			return nil
		}
		if err := to.RemoveAll(name); err != nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	})
}

// isLoneFile rules out a hard link, through which a write would change another file too.
func isLoneFile(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && info.Mode().IsRegular() && info.Sys().(*syscall.Stat_t).Nlink == 1
}

func (m *Machine) restoreFile(from, to *os.Root, name string) error {
	wanted, err := from.Stat(name)
	if err != nil {
		return err
	}
	file, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	have, err := file.Stat()
	if err != nil {
		return err
	}
	if have.Size() != wanted.Size() || !have.ModTime().Equal(wanted.ModTime()) || have.Mode() != wanted.Mode() {
		original, err := from.Open(name)
		if err != nil {
			return err
		}
		defer original.Close()
		// Between files, io.Copy is copy_file_range, which makes a reflink where the filesystem can.
		if _, err := io.Copy(file, original); err != nil {
			return err
		}
		err = errors.Join(file.Truncate(wanted.Size()), file.Chown(m.user.UID, m.user.GID), file.Chmod(wanted.Mode().Perm()),
			to.Chtimes(name, wanted.ModTime(), wanted.ModTime()), file.Sync())
		if err != nil {
			return err
		}
	}
	return unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED)
}

// Evict puts a workspace's files on the disk and out of the page cache.
func Evict(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := root.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return errors.Join(file.Sync(), unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED))
	})
}
