package actuator

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/containerd/cgroups/v3"

	"harness/internal/quantity"
)

// A hierarchy is one version of cgroups.
type hierarchy interface {
	// directories lists what create will make for a name.
	directories(name string) ([]string, error)
	create(name string, disk Disk) (controls, error)
}

// controls are the files of one cgroup.
type controls interface {
	add(pid int) error
	apply(Limits) error
	limitMemory(quantity.Bytes) error
	// limitOperations changes only the limit on them, and operations is the kernel's count of both ways.
	limitOperations(perSecond int64) error
	operations() (int64, error)
	limits() (Limits, error)
	usage() (Usage, error)
}

// Cgroups makes cgroups. It first notes each in a cleanup journal, which is a
// directory, so that whoever opens the journal next can remove what a killed owner left.
type Cgroups struct {
	cleanupJournal, prefix string
	version                int
	hierarchy              func() (hierarchy, error)
	rota                   rota
	// making keeps a parent from being removed while a group is made in it.
	making sync.Mutex
}

// OpenCgroups removes the cgroups that the journal lists, with their processes.
// The caller must be the journal's only user, and the prefix its own.
func OpenCgroups(cleanupJournal, prefix string) (*Cgroups, error) {
	if err := os.MkdirAll(cleanupJournal, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(cleanupJournal)
	if err != nil {
		return nil, err
	}
	c := &Cgroups{cleanupJournal: cleanupJournal, prefix: prefix, version: 1, hierarchy: openV1}
	for _, entry := range entries {
		path := filepath.Join(cleanupJournal, entry.Name())
		listed, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		left := &Cgroup{entry: path, owner: c}
		for dir := range strings.SplitSeq(string(listed), "\n") {
			// A line cut short, or a journal copied from another owner, names somebody else's cgroup.
			if filepath.Base(dir) == prefix+"-"+entry.Name() {
				left.directories = append(left.directories, dir)
			}
		}
		if err := left.Remove(); err != nil {
			return nil, err
		}
	}
	if cgroups.Mode() == cgroups.Unified {
		c.version, c.hierarchy = 2, func() (hierarchy, error) { return openV2(prefix) }
		// Later a client may share a container's group, and rule it out. Create reports any error.
		_, _ = c.hierarchy()
	}
	return c, nil
}

// Version is 1 or 2.
func (c *Cgroups) Version() int { return c.version }

// Create makes an unlimited cgroup for a role that has none at present. The
// zero Disk leaves IO unmetered and unlimited.
func (c *Cgroups) Create(role string, disk Disk) (*Cgroup, error) {
	group := &Cgroup{entry: filepath.Join(c.cleanupJournal, role), disk: disk, owner: c}
	err := group.create(c, c.prefix+"-"+role)
	if err == nil {
		return group, nil
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		err = fmt.Errorf("no right to make cgroups (%w); run harnessd as root, in a privileged container if in one", err)
	}
	return nil, errors.Join(err, group.Remove())
}

func (g *Cgroup) create(c *Cgroups, name string) error {
	h, err := c.hierarchy()
	if err != nil {
		return err
	}
	if g.directories, err = h.directories(name); err != nil {
		return err
	}
	if err := os.WriteFile(g.entry, []byte(strings.Join(g.directories, "\n")), 0o600); err != nil {
		return err
	}
	// A group whose journal was deleted with its data directory would pass on its processes and counters.
	if err := g.clear(); err != nil {
		return err
	}
	c.making.Lock()
	g.controls, err = h.create(name, g.disk)
	c.making.Unlock()
	if err != nil {
		return err
	}
	// Some kernels count a disk's IO only once a limit, even none, has been written for it.
	return g.Apply(Limits{})
}
