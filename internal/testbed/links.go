package testbed

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Links lists the links in a workspace by name: where a symbolic one points, or which file a hard one is.
type Links map[string]string

// Links finds the symbolic links in a workspace, and the hard links to files of other users.
func (m *Machine) Links(dir string) (Links, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	links := Links{}
	return links, m.findLinks(root, "", links)
}

// findLinks does not use fs.WalkDir, which stops at a name that is not UTF-8.
func (m *Machine) findLinks(folder *os.Root, prefix string, links Links) error {
	listing, err := folder.Open(".")
	if err != nil {
		return err
	}
	infos, err := listing.Readdir(0)
	if err := errors.Join(err, listing.Close()); err != nil {
		return err
	}
	for _, info := range infos {
		switch name, stat := prefix+info.Name(), statOf(info); {
		case info.IsDir():
			var inner *os.Root
			if inner, err = folder.OpenRoot(info.Name()); err == nil {
				err = errors.Join(m.findLinks(inner, name+"/", links), inner.Close())
			}
		case info.Mode().Type() == fs.ModeSymlink:
			links[name], err = folder.Readlink(info.Name())
		case stat.Nlink > 1 && int(stat.Uid) != m.user.UID:
			links[name] = fmt.Sprint(stampOf(info).inode)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// RemoveNewLinks deletes each link, but for the known ones, through which a write could leave the workspace.
func (m *Machine) RemoveNewLinks(dir string, known Links) error {
	links, err := m.Links(dir)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	// All are judged before any goes, since one may lead through another.
	var escaping []string
	for name, target := range links {
		if known[name] != target && !staysInside(root, name) {
			escaping = append(escaping, name)
		}
	}
	for _, name := range escaping {
		err = errors.Join(err, root.Remove(name))
	}
	return err
}

// staysInside is false for a hard link, and for a symbolic one that leads nowhere: a hook may yet make the folders on its way.
func staysInside(root *os.Root, name string) bool {
	target, err := root.Readlink(name)
	if err != nil {
		return false
	}
	if inner, absolute := strings.CutPrefix(target, root.Name()+"/"); absolute && filepath.IsLocal(inner) {
		name = inner
	}
	_, err = root.Stat(name)
	return err == nil
}
