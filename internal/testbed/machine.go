// Package testbed is the system under test: it snapshots, restores, starts and
// stops it. Everything that it makes on the host hangs off one Machine.
package testbed

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"harness/internal/actuator"
	"harness/internal/process"
	"harness/internal/quantity"
)

// The folders that a Machine keeps in its directory.
const (
	scratchFolder   = "scratch"
	snapshotsFolder = "snapshots"
	ledgerFolder    = "cgroups"
)

// ClearedFolders lists the folders that OpenMachine empties.
func ClearedFolders() []string { return []string{scratchFolder, ledgerFolder} }

// logTail is how much of a log or of a program's output is kept with a failure.
const logTail = 4 * quantity.KiB

// Machine is this host, as seen from one data directory.
type Machine struct {
	dir     string
	user    process.User
	Cgroups *actuator.Cgroups
	// Disk is the zero Disk, and DiskErr says why, if the directory cannot be throttled.
	Disk    actuator.Disk
	DiskErr error
}

// OpenMachine removes the processes, cgroups and scratch copies that an earlier
// user of the directory left. The caller must be its only user now.
func OpenMachine(dir, userName string) (*Machine, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	m := &Machine{dir: dir, user: process.User{UID: os.Geteuid(), GID: os.Getegid()}}
	if m.user.UID == 0 {
		if m.user, err = process.LookupUser(userName); err != nil {
			return nil, err
		}
	}
	// The inode tells apart two containers that use the same path.
	var stat syscall.Stat_t
	if err := syscall.Stat(dir, &stat); err != nil {
		return nil, err
	}
	identity := sha256.Sum256(fmt.Append(nil, dir, stat.Ino))
	if m.Cgroups, err = actuator.OpenCgroups(filepath.Join(dir, ledgerFolder), fmt.Sprintf("harness-%x", identity[:5])); err != nil {
		return nil, err
	}
	m.Disk, m.DiskErr = actuator.DiskOf(dir)
	return m, m.ClearScratch()
}

// Dir is the data directory.
func (m *Machine) Dir() string { return m.dir }

func (m *Machine) scratch(parts ...string) string {
	return filepath.Join(append([]string{m.dir, scratchFolder}, parts...)...)
}

// Workspace makes an empty folder in the scratch directory for the unprivileged user.
func (m *Machine) Workspace(name string) (string, error) {
	dir := m.scratch(name)
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	return dir, m.ensureWorkspace(name)
}

func (m *Machine) ensureWorkspace(name string) error {
	if err := os.MkdirAll(m.scratch(name), 0o700); err != nil {
		return err
	}
	return errors.Join(os.Chmod(m.scratch(), 0o755), os.Chown(m.scratch(name), m.user.UID, m.user.GID))
}

// ClearScratch deletes every workspace.
func (m *Machine) ClearScratch() error { return os.RemoveAll(m.scratch()) }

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

// searchPath is the daemon's PATH, and the places that a service's often lacks.
func searchPath() string {
	return strings.TrimPrefix(os.Getenv("PATH")+":/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", ":")
}

// FindProgram looks for a program by name, or checks its absolute path.
func FindProgram(name string) (string, bool) {
	if filepath.IsAbs(name) {
		_, err := exec.LookPath(name)
		return name, err == nil
	}
	for _, dir := range filepath.SplitList(searchPath()) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
			return path, true
		}
	}
	return "", false
}

// Spec describes a program that runs unprivileged in a group, with none of the daemon's environment but PATH.
func (m *Machine) Spec(group *actuator.Cgroup, dir string, args ...string) process.Spec {
	spec := process.Spec{
		Args: args, Dir: dir, User: m.user, Join: group.Add,
		Env: []string{"PATH=" + searchPath(), "HOME=" + dir, "TMPDIR=" + dir, "LC_ALL=C.UTF-8"},
	}
	if strings.HasPrefix(dir, m.scratch()) {
		spec.Reveal = m.scratch()
	}
	return spec
}

// output runs a program to its end, unlimited, and returns the end of what it printed.
func (m *Machine) output(ctx context.Context, dir string, args ...string) (_ string, err error) {
	group, err := m.Group("helper")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, group.Remove()) }()
	spec, printed := m.Spec(group, dir, args...), process.NewTail(logTail)
	spec.Stdout, spec.Stderr = printed, printed
	p, err := process.Start(spec)
	if err != nil {
		return "", err
	}
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case <-p.Exited():
	}
	if err := p.Wait().Err; err != nil {
		return "", fmt.Errorf("%s failed (%w): %s", args[0], err, strings.TrimSpace(printed.String()))
	}
	return printed.String(), nil
}
