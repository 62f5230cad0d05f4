package testbed

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"harness/internal/quantity"
)

// maxHashed is the largest file that is identified by its contents. A larger one goes by its size and time.
const maxHashed = 256 * quantity.MiB

// Identities digests files on the host, and tells those that an experiment writes from those that it depends on.
type Identities struct {
	machine *Machine
	digests map[string]stampedDigest
	periods []period
	outputs map[string]bool
}

type stampedDigest struct {
	stamp
	digest string
}

// A period is a time during which the experiment's programs ran.
type period struct {
	from, to time.Time
	asRoot   bool
}

// Identities starts with no knowledge of any file.
func (m *Machine) Identities() *Identities {
	return &Identities{machine: m, digests: map[string]stampedDigest{}, outputs: map[string]bool{}}
}

// Running notes that programs of the experiment run from now until ended is called.
func (i *Identities) Running(asRoot bool) (from time.Time, ended func()) {
	from = boundary()
	return from, func() { i.periods = append(i.periods, period{from, time.Now().Round(0), asRoot}) }
}

// UserCanWrite says whether the unprivileged user may change a file.
func (m *Machine) UserCanWrite(info fs.FileInfo) bool {
	stat := statOf(info)
	return int(stat.Uid) == m.user.UID || stat.Mode&0o002 != 0 || int(stat.Gid) == m.user.GID && stat.Mode&0o020 != 0
}

// IsOutput says whether the file has changed while a program of the experiment ran that had the right to change it.
func (i *Identities) IsOutput(path string, info fs.FileInfo) bool {
	changed := stampOf(info).time()
	at, _ := slices.BinarySearchFunc(i.periods, changed, func(p period, t time.Time) int { return p.to.Compare(t) })
	if at < len(i.periods) && !changed.Before(i.periods[at].from) && (i.machine.UserCanWrite(info) || i.periods[at].asRoot) {
		i.outputs[path] = true
	}
	return i.outputs[path]
}

// ChangedSince says whether a file's data or metadata has changed since a time that Running gave.
func ChangedSince(info fs.FileInfo, from time.Time) bool {
	// A file server's clock may be ahead.
	changed := stampOf(info).time()
	return !changed.Before(from) && !changed.After(time.Now())
}

// openPlain opens a file, and refuses a pipe or a device that has taken its place.
func openPlain(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a plain file", path)
	}
	if err != nil {
		return nil, nil, err
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, info, err
}

// Digest identifies a file, and reads it only if it has changed since the last time.
func (i *Identities) Digest(path string) (string, error) {
	file, info, err := openPlain(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if known := i.digests[path]; known.vouchesFor(info) {
		return known.digest, nil
	}
	hash := sha256.New()
	if quantity.Bytes(info.Size()) > maxHashed {
		fmt.Fprint(hash, info.Size(), info.ModTime().UnixNano())
	} else if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	digest := fmt.Sprintf("%.8x", hash.Sum(nil))
	i.digests[path] = stampedDigest{stampOf(info), digest}
	return digest, nil
}

// hostFolders hold the host's own settings and state, which change for reasons that have nothing to do with a workload.
var hostFolders = []string{
	"/etc", "/proc", "/sys", "/run", "/var/cache", "/var/log", "/var/lib/sss", "/usr/lib/locale", "/usr/share/locale", "/usr/share/zoneinfo",
}

// IsHostSetting says whether a file is the host's own, such as its list of users.
func IsHostSetting(path string) bool {
	return isUnder(path, hostFolders...) && !isUnder(path, "/run/media", "/run/user")
}

func isUnder(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path, folder+"/") })
}
