package actuator

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"harness/internal/quantity"
)

// removalTimeout is how long killed processes get to finish their IO.
const removalTimeout = time.Minute

// Cgroup is a group of processes under one set of limits.
type Cgroup struct {
	place
	owner       *Cgroups
	disk        Disk
	directories []string
	// entry is the journal's file for this group.
	entry string
}

// Add moves a process into the group.
func (g *Cgroup) Add(pid int) error { return g.controls.add(pid) }

// Apply sets every limit, lifting those that are zero, and reads them back.
func (g *Cgroup) Apply(limits Limits) error {
	if limits.LimitsDisk() && g.disk == (Disk{}) {
		return errors.New("an IO limit needs a disk to throttle")
	}
	g.owner.rota.leave(&g.place)
	err := g.controls.apply(limits)
	if err == nil && limits.Quantum > 0 {
		err = g.owner.rota.join(&g.place, limits.Quantum)
	}
	if err != nil {
		return fmt.Errorf("cannot set %v: %w", limits, err)
	}
	return g.Verify(limits)
}

// Resize changes only the memory limit. Writing a CPU or IO limit again would
// restart its period, and grant a little extra.
func (g *Cgroup) Resize(memory quantity.Bytes) error { return g.controls.limitMemory(memory) }

// Verify checks that the kernel holds exactly these limits.
func (g *Cgroup) Verify(limits Limits) error {
	held, err := g.owner.rota.limits(&g.place)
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
func (g *Cgroup) Usage() (Usage, error) {
	usage, err := g.controls.usage()
	usage.Turns = g.owner.rota.turns(&g.place)
	return usage, err
}

// Writes is what the group's living processes have dirtied in files on disks, and what they have handed to any file or pipe.
func (g *Cgroup) Writes() (dirtied, handed quantity.Bytes) {
	var s settings // A process that has just exited counts for nothing.
	for _, pid := range members(g.directories[0]) {
		count := func(key string) quantity.Bytes {
			return quantity.Bytes(s.limit(s.line("/proc/"+strconv.Itoa(pid), "io", key)))
		}
		dirtied, handed = dirtied+count("write_bytes:"), handed+count("wchar:")
	}
	return dirtied, handed
}

// Ceiling is the tightest limits on CPU and memory among the groups above this one, such as a container's.
func (g *Cgroup) Ceiling() Limits { return ceilingAbove(g.directories...) }

func ceilingAbove(directories ...string) (ceiling Limits) {
	for _, dir := range directories {
		for dir = filepath.Dir(dir); exists(dir, "cgroup.procs"); dir = filepath.Dir(dir) {
			var s settings // Each version and controller has only some of these files.
			if memory := quantity.Bytes(s.limit(s.text(dir, "memory.max") + s.text(dir, "memory.limit_in_bytes"))); memory > 0 {
				ceiling.Memory = min(memory, cmp.Or(ceiling.Memory, memory))
			}
			// Version 1 itself refuses a quota above an ancestor's.
			if quota, period, _ := strings.Cut(s.text(dir, "cpu.max"), " "); s.limit(quota) > 0 {
				cpu := quantity.Cores(s.limit(quota)) / quantity.Cores(s.limit(period))
				ceiling.CPU = min(cpu, cmp.Or(ceiling.CPU, cpu))
			}
		}
	}
	return ceiling
}

// Remove kills the group's processes and deletes it.
func (g *Cgroup) Remove() error {
	g.owner.rota.leave(&g.place)
	if err := g.clear(); err != nil {
		return err
	}
	g.owner.making.Lock()
	defer g.owner.making.Unlock()
	for _, dir := range g.directories {
		if parent := filepath.Dir(dir); filepath.Base(parent) == g.owner.prefix {
			_ = os.Remove(parent) // It stays while it has another group.
		}
	}
	return os.RemoveAll(g.entry)
}

func (g *Cgroup) clear() error {
	deadline := time.Now().Add(removalTimeout)
	g.Kill()
	for _, dir := range g.directories {
		unthrottle(dir)
	}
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

// unthrottle lifts a directory's IO limits, because a killed process cannot die
// until its queued IO is through. It goes by the files alone, which is all that
// is known of a group that a killed daemon left. Failing only makes the death slower.
func unthrottle(dir string) {
	files, _ := filepath.Glob(filepath.Join(dir, "blkio.throttle.*_device"))
	for _, file := range append(files, filepath.Join(dir, "io.max")) {
		unlimited := " 0"
		if filepath.Base(file) == "io.max" {
			unlimited = " rbps=max wbps=max riops=max wiops=max"
		}
		limits, _ := os.ReadFile(file)
		for line := range strings.Lines(string(limits)) {
			device, _, _ := strings.Cut(line, " ")
			_ = os.WriteFile(file, []byte(device+unlimited), 0)
		}
	}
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
