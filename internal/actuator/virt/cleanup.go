package virt

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/digitalocean/go-libvirt"
)

// Domains starts transient domains. It first notes each in a cleanup journal, which
// is a directory, so that whoever opens the journal next can remove what a killed owner left.
type Domains struct{ cleanupJournal, prefix string }

// OpenDomains removes the domains that the journal lists, and needs no libvirtd
// if there are none. The caller must be the journal's only user, and the prefix its own.
func OpenDomains(cleanupJournal, prefix string) (*Domains, error) {
	if err := os.MkdirAll(cleanupJournal, 0o700); err != nil {
		return nil, err
	}
	d := &Domains{cleanupJournal, prefix}
	// A journal copied from another owner names somebody else's domains, under another prefix.
	files, err := os.ReadDir(cleanupJournal)
	for _, file := range files {
		left := entry{path: filepath.Join(cleanupJournal, file.Name())}
		var id []byte
		if n, _ := fmt.Sscanf(file.Name(), prefix+"-%x", &id); n != 1 || copy(left.uuid[:], id) != len(left.uuid) {
			continue
		}
		socket, err := os.ReadFile(left.path)
		if err != nil {
			return nil, err
		}
		left.socket = string(socket)
		if err := left.remove(); err != nil {
			return nil, err
		}
	}
	return d, err
}

// An entry is the journal's note of one domain. The file's name has the UUID, and its contents libvirt's socket.
type entry struct {
	path, socket string
	uuid         libvirt.UUID
}

func (d *Domains) note(socket string) (entry, error) {
	e := entry{socket: socket}
	rand.Read(e.uuid[:])
	e.path = filepath.Join(d.cleanupJournal, d.prefix+"-"+hex.EncodeToString(e.uuid[:]))
	return e, os.WriteFile(e.path, []byte(socket), 0o600)
}

func (e entry) uuidText() string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", e.uuid[:4], e.uuid[4:6], e.uuid[6:8], e.uuid[8:10], e.uuid[10:])
}

// remove goes by the UUID alone, so it never hits another domain.
func (e entry) remove() error {
	if err := e.destroy(); err != nil {
		// QEMU outlives libvirtd, which forgets a transient domain that it finds dead.
		if killErr := e.kill(); killErr != nil {
			return errors.Join(err, killErr)
		}
	}
	return os.RemoveAll(e.path)
}

func (e entry) destroy() error {
	c, err := connect(e.socket)
	if err != nil {
		return err
	}
	defer c.close()
	err = c.call(func(rpc *libvirt.Libvirt) error {
		domain, err := rpc.DomainLookupByUUID(e.uuid)
		if err != nil {
			return err
		}
		return rpc.DomainDestroy(domain)
	})
	if libvirt.IsNotFound(err) {
		return nil
	}
	return err
}

// kill ends the process that was started with the domain's UUID.
func (e entry) kill() error {
	isOurs := func(pid int) bool {
		args, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // One that has exited has none.
		return bytes.Contains(args, []byte("\x00-uuid\x00"+e.uuidText()+"\x00"))
	}
	processes, err := os.ReadDir("/proc")
	for _, process := range processes {
		pid, _ := strconv.Atoi(process.Name())
		if pid == 0 || !isOurs(pid) {
			continue
		}
		cgroups := cgroupsOf(pid)
		// With a handle open, a second look rules out a reused id.
		handle, err := os.FindProcess(pid)
		if err != nil {
			return err
		}
		for deadline := time.Now().Add(callTimeout); isOurs(pid) && err == nil; time.Sleep(10 * time.Millisecond) {
			if err = handle.Kill(); time.Now().After(deadline) {
				err = errors.New("it does not die")
			}
		}
		_ = handle.Release()
		if err != nil && !errors.Is(err, os.ErrProcessDone) {
			return fmt.Errorf("cannot end QEMU's process %d: %w", pid, err)
		}
		for _, dir := range cgroups {
			// Its last threads may take a moment to leave. One that stays is harmless, and no reason to fail.
			for deadline := time.Now().Add(time.Second); errors.Is(os.Remove(dir), syscall.EBUSY) && time.Now().Before(deadline); {
				time.Sleep(10 * time.Millisecond)
			}
		}
	}
	return err
}

// ownCgroup is the one that libvirt makes for a single domain where there is no systemd, which would remove it.
var ownCgroup = regexp.MustCompile(`:(/[^:\n]*/qemu-[^/\n]*\.libvirt-qemu)`)

// cgroupsOf lists a QEMU's own cgroups in every hierarchy, children first.
func cgroupsOf(pid int) (dirs []string) {
	membership, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", pid)) // One that has exited has none.
	match := ownCgroup.FindSubmatch(membership)
	if match == nil {
		return nil
	}
	for _, root := range []string{"/sys/fs/cgroup", "/sys/fs/cgroup/*"} {
		for _, depth := range []string{"*", ""} {
			members, _ := filepath.Glob(filepath.Join(root, string(match[1]), depth, "cgroup.procs"))
			for _, path := range members {
				dirs = append(dirs, filepath.Dir(path))
			}
		}
	}
	return dirs
}
