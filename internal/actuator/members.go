package actuator

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// Members lists the processes in and below a cgroup. The path is from the root of any hierarchy, or else a folder's.
func (c *Cgroups) Members(path string) (pids []int) {
	if strings.HasPrefix(path, mount+"/") {
		return membersBelow(path)
	}
	for _, root := range c.roots() {
		pids = append(pids, membersBelow(filepath.Join(root, filepath.Join("/", path)))...)
	}
	return slices.Compact(slices.Sorted(slices.Values(pids)))
}

// UnitMembers lists the processes of a systemd unit, whose cgroup has its name.
func (c *Cgroups) UnitMembers(unit string) (pids []int) {
	for _, root := range c.roots() {
		eachGroup(root, func(dir string) {
			if name := filepath.Base(dir); name == unit+".service" || name == unit && strings.Contains(name, ".") {
				pids = append(pids, membersBelow(dir)...)
			}
		})
	}
	return slices.Compact(slices.Sorted(slices.Values(pids)))
}

func (c *Cgroups) roots() []string {
	if c.version == 2 {
		return []string{mount}
	}
	roots, _ := filepath.Glob(mount + "/*") // The pattern is sound.
	return roots
}

func membersBelow(top string) (pids []int) {
	eachGroup(top, func(dir string) { pids = append(pids, members(dir)...) })
	return pids
}

func eachGroup(top string, visit func(dir string)) {
	// The slash follows a link, such as cpu to cpu,cpuacct. A group may vanish at any moment.
	_ = filepath.WalkDir(top+"/", func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			visit(path)
		}
		return nil
	})
}
