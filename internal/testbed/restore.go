package testbed

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// copiers overlap one file's copy with another's wait for the disk.
const copiers = 4

// A manifest lists the files that a restore left in a workspace, by name.
type manifest map[string]restoredFile

type restoredFile struct {
	original, copy stamp
	attributes     string
}

// An entry is something in the source folder.
type entry struct {
	name string
	fs.FileInfo
	// sameAs is an earlier name of the same file.
	sameAs string
	// intact says that the last restore's copy has been kept, and needs no data.
	intact bool
}

func (e entry) holdsData() bool { return e.Mode().IsRegular() && e.sameAs == "" }

// A restoration builds a workspace. Its folders have been the unprivileged
// user's, so each is an os.Root, in which no link can lead root elsewhere.
type restoration struct {
	*Machine
	from, to *os.Root
	entries  []*entry
}

// Restore makes a workspace equal to a source folder, on the disk and out of
// the page cache, where a read would escape the throttle. Folders and links are
// always new. A file that nothing has touched since the last restore is kept, and
// a changed one is overwritten, which spares the filesystem freeing and allocating its blocks.
func (m *Machine) Restore(ctx context.Context, source, workspace string) (_ string, err error) {
	dir, used := m.Scratch(workspace), workspace+".used"
	earlier := m.manifests[workspace]
	delete(m.manifests, workspace)
	if err := errors.Join(unmountBelow(dir), remove(m.Scratch(used)), m.ensureWorkspace(workspace)); err != nil {
		return "", err
	}
	if err := errors.Join(os.Rename(dir, m.Scratch(used)), m.ensureWorkspace(workspace)); err != nil {
		return "", err
	}
	r := restoration{Machine: m}
	if r.from, err = os.OpenRoot(source); err != nil {
		return "", err
	}
	defer r.from.Close()
	if r.to, err = os.OpenRoot(dir); err != nil {
		return "", err
	}
	defer r.to.Close()
	if err := r.makeFolders(ctx); err != nil {
		return "", err
	}
	if err := errors.Join(r.salvage(earlier, used, workspace), remove(m.Scratch(used))); err != nil {
		return "", err
	}
	if err := r.fill(ctx); err != nil {
		return "", err
	}
	m.manifests[workspace], err = r.finish()
	return dir, err
}

// makeFolders also lists the source.
func (r *restoration) makeFolders(ctx context.Context) error {
	firstNames := map[inode]string{}
	return fs.WalkDir(r.from.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		info, err := r.from.Lstat(name)
		// A socket is of no use without the process that made it, and a device is not the unprivileged user's to have.
		if err != nil || info.Mode()&(fs.ModeSocket|fs.ModeDevice) != 0 {
			return err
		}
		id := stampOf(info).inode
		r.entries = append(r.entries, &entry{name: name, FileInfo: info, sameAs: firstNames[id]})
		if info.IsDir() {
			return r.to.MkdirAll(name, 0o700)
		}
		if firstNames[id] == "" {
			firstNames[id] = name
		}
		return nil
	})
}

// salvage moves the files that can serve again from the used workspace to the new one.
func (r *restoration) salvage(earlier manifest, used, workspace string) error {
	scratch, err := os.OpenRoot(r.Scratch())
	if err != nil {
		return err
	}
	defer scratch.Close()
	for _, e := range r.entries {
		was, path := earlier[e.name], used+"/"+e.name
		have, missing := scratch.Lstat(path)
		if missing != nil || !e.holdsData() || !have.Mode().IsRegular() || stampOf(have).inode != was.copy.inode {
			continue
		}
		e.intact = was.copy.vouchesFor(have) && was.original.vouchesFor(e)
		// A write through a hard link would change another file too.
		if e.intact || statOf(have).Nlink == 1 && !isSparse(e) && attributes(scratch, path) == was.attributes {
			if err := scratch.Rename(path, workspace+"/"+e.name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *restoration) fill(ctx context.Context) error {
	files, ctx := errgroup.WithContext(ctx)
	files.SetLimit(copiers)
	for _, e := range r.entries {
		if e.holdsData() {
			files.Go(func() error {
				if err := ctx.Err(); err != nil {
					return err
				}
				return r.fillFile(e)
			})
		}
	}
	return files.Wait()
}

func (r *restoration) fillFile(e *entry) error {
	file, err := r.to.OpenFile(e.name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if !e.intact {
		original, err := r.from.Open(e.name)
		if err != nil {
			return err
		}
		defer original.Close()
		if err := errors.Join(copyData(file, original, e), file.Sync()); err != nil {
			return err
		}
	}
	return unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED)
}

// finish makes the links, and gives everything its owner, mode and time.
func (r *restoration) finish() (manifest, error) {
	for _, e := range r.entries {
		if err := r.makeSpecial(e); err != nil {
			return nil, fmt.Errorf("cannot copy %s: %w", e.name, err)
		}
	}
	files := manifest{}
	// A folder comes after its contents, which its mode may close.
	for _, e := range slices.Backward(r.entries) {
		err := r.to.Lchown(e.name, r.user.UID, r.user.GID)
		if e.Mode().Type() != fs.ModeSymlink {
			err = errors.Join(err, r.to.Chtimes(e.name, e.ModTime(), e.ModTime()), r.to.Chmod(e.name, e.Mode()))
		}
		if err != nil {
			return nil, err
		}
		if e.holdsData() {
			made, err := r.to.Lstat(e.name)
			if err != nil {
				return nil, err
			}
			files[e.name] = restoredFile{stampOf(e), stampOf(made), attributes(r.to, e.name)}
		}
	}
	top, err := r.to.Open(".")
	if err != nil {
		return nil, err
	}
	defer top.Close()
	// Otherwise the trial's first fsync would wait for these changes, and its first write could keep a file's stamp.
	err = top.Sync()
	boundary()
	return files, err
}

// makeSpecial makes an entry that is a link or a pipe.
func (r *restoration) makeSpecial(e *entry) error {
	switch {
	case e.sameAs != "":
		return r.to.Link(e.sameAs, e.name)
	case e.Mode().Type() == fs.ModeSymlink:
		target, err := r.from.Readlink(e.name)
		if err != nil {
			return err
		}
		return r.to.Symlink(target, e.name)
	case e.Mode().Type() == fs.ModeNamedPipe:
		// The folders above it are new, and no program has run in them.
		return unix.Mkfifo(r.to.Name()+"/"+e.name, 0o600)
	}
	return nil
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
		return evict(file)
	})
}

func evict(file *os.File) error {
	return errors.Join(file.Sync(), unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED))
}
