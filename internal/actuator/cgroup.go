package actuator

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// removalTimeout is how long killed processes get to finish their IO.
const removalTimeout = time.Minute

// Cgroup is a group of processes under one set of limits.
type Cgroup struct {
	controls    controls
	disk        Disk
	directories []string
	// entry is the ledger's file for this group.
	entry string
}

// Add moves a process into the group.
func (g *Cgroup) Add(pid int) error { return g.controls.add(pid) }

// Apply sets every limit, lifting those that are zero, and reads them back.
func (g *Cgroup) Apply(limits Limits) error {
	if limits.LimitsDisk() && g.disk == (Disk{}) {
		return errors.New("an IO limit needs a disk to throttle")
	}
	if err := g.controls.apply(limits); err != nil {
		return fmt.Errorf("cannot set %v: %w", limits, err)
	}
	return g.Verify(limits)
}

// Verify checks that the kernel holds exactly these limits.
func (g *Cgroup) Verify(limits Limits) error {
	held, err := g.controls.limits()
	if err != nil {
		return fmt.Errorf("cannot read the limits back: %w", err)
	}
	if limits.CPUSet == "" {
		held.CPUSet = "" // Unlimited reads back as the parent's processors.
	}
	if held != limits.inKernelUnits() {
		return fmt.Errorf("the kernel holds %v instead of %v", held, limits)
	}
	return nil
}

// Usage reads the kernel's counters.
func (g *Cgroup) Usage() (Usage, error) { return g.controls.usage() }

// Remove kills the group's processes and deletes it.
func (g *Cgroup) Remove() error {
	if g.controls != nil {
		// A throttled process cannot die until its queued IO is through.
		// Failing to lift only makes that slower.
		g.Kill()
		_ = g.controls.apply(Limits{})
		g.controls = nil
	}
	if err := g.clear(); err != nil {
		return err
	}
	return os.RemoveAll(g.entry)
}

func (g *Cgroup) clear() error {
	deadline := time.Now().Add(removalTimeout)
	for _, dir := range g.directories {
		for pause := 200 * time.Microsecond; ; pause = min(2*pause, 50*time.Millisecond) {
			if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
				break
			}
			err := os.Remove(dir)
			if err == nil {
				break
			}
			if time.Now().After(deadline) || errors.Is(err, fs.ErrPermission) {
				return fmt.Errorf("cannot remove a cgroup that holds processes %v: %w", members(dir), err)
			}
			g.Kill()
			time.Sleep(pause)
		}
	}
	return nil
}

// Kill ends the group's processes. It opens a handle on each member, then signals it only if it is still a
// member, so that a reused process id is never hit.
func (g *Cgroup) Kill() {
	for _, dir := range g.directories {
		var handles []*os.Process
		for _, pid := range members(dir) {
			if handle, err := os.FindProcess(pid); err == nil {
				handles = append(handles, handle)
			}
		}
		still := members(dir)
		for _, handle := range handles {
			if slices.Contains(still, handle.Pid) {
				_ = handle.Kill() // It may have just exited.
			}
			_ = handle.Release()
		}
	}
}

func members(dir string) []int {
	listed, _ := os.ReadFile(filepath.Join(dir, "cgroup.procs")) // A group that is gone has none.
	var pids []int
	for field := range strings.FieldsSeq(string(listed)) {
		// Zero stands for a process in another namespace.
		if pid, err := strconv.Atoi(field); err == nil && pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}

// settings reads a cgroup's files, and keeps the first error.
type settings struct{ err error }

func (s *settings) text(dir, name string) string {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if s.err == nil {
		s.err = err
	}
	return strings.TrimSpace(string(data))
}

// line returns what follows a key in a file of one key a line.
func (s *settings) line(dir, name, key string) string {
	for line := range strings.Lines(s.text(dir, name)) {
		if rest, found := strings.CutPrefix(line, key+" "); found {
			return strings.TrimSpace(rest)
		}
	}
	return ""
}

// limit reads a number, with each of the kernel's spellings of "unlimited" as zero.
func (s *settings) limit(text string) int64 {
	if text == "" || text == "max" {
		return 0
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if s.err == nil {
		s.err = err
	}
	if n < 0 || n >= 1<<62 {
		return 0
	}
	return n
}

// both returns the value of a limit that is set on reads and writes alike.
func (s *settings) both(reads, writes int64) int64 {
	if reads != writes && s.err == nil {
		s.err = fmt.Errorf("reads are limited to %d operations a second and writes to %d", reads, writes)
	}
	return reads
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
