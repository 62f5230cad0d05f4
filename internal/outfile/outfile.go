// Package outfile writes a command's output file aside and then renames it, so
// that a failure leaves neither half a file nor a damaged older one. It imports
// nothing of the project.
package outfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Fill writes an output's contents. The file is a draft, unless the output is a stream.
type Fill func(file *os.File) error

// Bytes fills an output with contents that are already known.
func Bytes(contents []byte) Fill {
	return func(file *os.File) error {
		_, err := file.Write(contents)
		return err
	}
}

// Replace writes the file that a path leads to, through any symbolic links. An
// older file passes on its mode and owner, and a new one gets perm less the umask.
// A pipe, a device or an open descriptor such as /dev/stdout is written directly.
func Replace(path string, perm fs.FileMode, fill Fill) error {
	target, old, err := follow(path)
	switch {
	case err != nil:
	case old == nil:
		err = viaDraft(target, perm, fill, os.Rename)
	case !old.Mode().IsRegular():
		err = stream(target, fill)
	default:
		err = replaceFile(target, old, fill)
	}
	return explain(path, err)
}

// Create writes a file where nothing exists yet.
func Create(path string, perm fs.FileMode, fill Fill) error {
	err := viaDraft(path, perm, fill, claim)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; choose another name, or remove it", path)
	}
	return explain(path, err)
}

// explain names the user's path in place of a draft's.
func explain(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w; check the file, its folder and the free space, or choose another path", path, failure.Err)
	}
	return err
}

// follow returns where a path's links end, and what is there, or nil for nothing.
// It stops at a link in /proc, which stands for an open file and not for a name.
func follow(path string) (string, fs.FileInfo, error) {
	const maxLinks = 40
	for range maxLinks {
		// Split keeps any "..", which only the links before it can give a meaning.
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(cmp.Or(dir, "."))
		if err != nil {
			return "", nil, err
		}
		path = filepath.Join(dir, name)
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, nil, nil
		}
		if err != nil || info.Mode()&fs.ModeSymlink == 0 || strings.HasPrefix(path, "/proc/") {
			return path, info, err
		}
		if path, err = os.Readlink(path); err != nil {
			return "", nil, err
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path
		}
	}
	return "", nil, &fs.PathError{Op: "open", Path: path, Err: syscall.ELOOP}
}

// stream appends, because whoever opened the descriptor has chosen whether to empty its file.
func stream(path string, fill Fill) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return cmp.Or(fill(file), file.Close())
}

func replaceFile(path string, old fs.FileInfo, fill Fill) error {
	// A rename would get round a file's own protection.
	if err := unix.Access(path, unix.W_OK); err != nil {
		return &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return viaDraft(path, 0o600, func(draft *os.File) error {
		if err := fill(draft); err != nil {
			return err
		}
		// Only root may give a file away, and anyone may give it to a group of theirs.
		if owner, ok := old.Sys().(*syscall.Stat_t); ok && draft.Chown(int(owner.Uid), int(owner.Gid)) != nil {
			_ = draft.Chown(-1, int(owner.Gid))
		}
		_ = draft.Chmod(old.Mode().Perm()) // Some filesystems have no modes.
		return nil
	}, os.Rename)
}

func viaDraft(path string, perm fs.FileMode, fill Fill, publish func(draft, path string) error) error {
	dir, _ := filepath.Split(path)
	draft, err := os.OpenFile(dir+".harness-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := cmp.Or(fill(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return publish(draft.Name(), path)
}

// claim fails if the path exists. Only on a filesystem without hard links is that not one atomic step.
func claim(draft, path string) error {
	if err := os.Link(draft, path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		return fs.ErrExist
	}
	return os.Rename(draft, path)
}
