// Package testbed is the seam to the system under test, and the Machine on which every
// kind of testbed keeps its cgroups, domains and files. Each kind is a package below this one.
package testbed

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"harness/internal/actuator"
	"harness/internal/actuator/virt"
	"harness/internal/process"
	"harness/internal/quantity"
)

// The data directory and the unprivileged user, unless flags give others.
const (
	DefaultDir  = "/var/lib/harness"
	DefaultUser = "nobody"
)

// The folders that a Machine keeps in its directory.
const (
	scratchFolder   = "scratch"
	snapshotsFolder = "snapshots"
	journalFolder   = "cgroups"
	domainsFolder   = "domains"
	inputsFolder    = "inputs"
)

// ClearedFolders lists the folders from which a Machine deletes what it does not know.
func ClearedFolders() []string { return []string{scratchFolder, journalFolder, inputsFolder} }

// Machine is this host, as seen from one data directory.
type Machine struct {
	dir string
	// tenant is empty, unless this is one tenant's view of the machine.
	tenant  string
	user    process.User
	Cgroups *actuator.Cgroups
	Domains *virt.Domains
	// Disk is the zero Disk, and DiskErr says why, if the directory cannot be throttled.
	Disk    actuator.Disk
	DiskErr error
	// manifests is by workspace.
	manifests map[string]manifest
}

// OpenMachine removes the processes, cgroups, domains and scratch copies that an earlier
// user of the directory left. The caller must be its only user now.
func OpenMachine(dir, userName string) (*Machine, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	m := &Machine{dir: dir, user: process.User{UID: os.Geteuid(), GID: os.Getegid()}, manifests: map[string]manifest{}}
	if m.user.UID == 0 {
		if m.user, err = process.LookupUser(userName); err != nil {
			return nil, err
		}
	}
	prefix, err := Prefix(dir)
	if err != nil {
		return nil, err
	}
	if m.Cgroups, err = actuator.OpenCgroups(filepath.Join(dir, journalFolder), prefix); err != nil {
		return nil, err
	}
	if m.Domains, err = virt.OpenDomains(filepath.Join(dir, domainsFolder), prefix); err != nil {
		return nil, err
	}
	m.Disk, m.DiskErr = actuator.DiskOf(dir)
	return m, m.ClearScratch()
}

// Measuring says whether a daemon, which keeps its data directory locked, has a campaign's files in it.
func Measuring(dir string) bool {
	lock, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer lock.Close()
	_, err = os.Stat(filepath.Join(dir, scratchFolder))
	return err == nil && errors.Is(syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// Prefix starts the names of the cgroups and domains of a data directory, given by its real path.
func Prefix(dir string) (string, error) {
	// The inode tells apart two containers that use the same path.
	var stat syscall.Stat_t
	err := syscall.Stat(dir, &stat)
	return fmt.Sprintf("harness-%.5x", sha256.Sum256(fmt.Append(nil, dir, stat.Ino))), err
}

// Dir is the data directory.
func (m *Machine) Dir() string { return m.dir }

// Scratch is a path in the directory that is cleared after each campaign.
func (m *Machine) Scratch(parts ...string) string {
	return filepath.Join(append([]string{m.dir, scratchFolder, m.tenant}, parts...)...)
}

// ForTenant is the machine with a scratch directory of its own, inside this one's, so that it can be used beside others.
func (m *Machine) ForTenant(name string) *Machine {
	own := *m
	own.tenant, own.manifests = "tenant-"+name, map[string]manifest{}
	return &own
}

// DomainName keeps the domains of tenants apart.
func (m *Machine) DomainName(name string) string { return strings.TrimPrefix(m.tenant+"-"+name, "-") }

// Workspace makes an empty folder in the scratch directory for the unprivileged user.
func (m *Machine) Workspace(name string) (string, error) {
	dir := m.Scratch(name)
	if err := remove(dir); err != nil {
		return "", err
	}
	return dir, m.ensureWorkspace(name)
}

func (m *Machine) ensureWorkspace(name string) error {
	if err := os.MkdirAll(m.Scratch(name), 0o700); err != nil {
		return err
	}
	return errors.Join(os.Chmod(filepath.Join(m.dir, scratchFolder), 0o755), os.Chmod(m.Scratch(), 0o755),
		os.Chown(m.Scratch(name), m.user.UID, m.user.GID))
}

// ClearWorkspace deletes one.
func (m *Machine) ClearWorkspace(name string) error { return remove(m.Scratch(name)) }

// ClearScratch deletes every workspace.
func (m *Machine) ClearScratch() error { return remove(m.Scratch()) }

func remove(dir string) error {
	if err := unmountBelow(dir); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

// unmountBelow detaches what a hook left mounted, whose files are not ours to delete.
func unmountBelow(dir string) error {
	mounts, err := mountinfo.GetMounts(mountinfo.PrefixFilter(dir))
	for _, mount := range slices.Backward(mounts) {
		if err := unix.Unmount(mount.Mountpoint, unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW); err != nil {
			return fmt.Errorf("cannot unmount %s: %w", mount.Mountpoint, err)
		}
	}
	return err
}

// Free is the disk space that the unprivileged user can still write.
func (m *Machine) Free() (quantity.Bytes, error) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(m.dir, &stat)
	return quantity.Bytes(stat.Bavail) * quantity.Bytes(stat.Bsize), err
}

// Group makes an unlimited cgroup that meters the data directory's disk.
func (m *Machine) Group(role string) (*actuator.Cgroup, error) {
	return m.Cgroups.Create(role+"-"+strings.ToLower(rand.Text()[:6]), m.Disk)
}
