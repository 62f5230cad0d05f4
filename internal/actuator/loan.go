package actuator

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/containerd/cgroups/v3/cgroup1"
	"github.com/containerd/cgroups/v3/cgroup2"
)

// Loan is how to limit a program that somebody else started, and how to undo that. It is plain data, to be kept
// on a disk before it is taken. A program that has its cgroup to itself is limited there, since systemd and container
// runtimes end a group that falls empty. Any other is moved to a group of its own, and back.
type Loan struct {
	Disk Disk `json:"disk"`
	// Groups is the path of the limited cgroup under each controller, or under "" for version 2.
	Groups map[string]string `json:"groups"`
	// Homes is likewise where the program was, if it is to be moved.
	Homes map[string]string `json:"homes,omitempty"`
	// Knobs has the limits that a group has of its own, if the program stays in it.
	Knobs []knob `json:"knobs,omitempty"`
}

func (l Loan) unified() bool { _, found := l.Groups[""]; return found }

func (l Loan) dir(controller string) string {
	if l.unified() {
		controller = ""
	}
	return filepath.Join(mount, controller, l.Groups[controller])
}

// PlanLoan changes nothing. A cgroup is the program's own if every process in it belongs to the program.
func (c *Cgroups) PlanLoan(pid int, disk Disk, belongs func(pid int) bool) (Loan, error) {
	homes, err := c.groupsOf(pid)
	if err != nil {
		return Loan{}, fmt.Errorf("cannot find the cgroup of process %d: %w", pid, err)
	}
	l, shared := Loan{Disk: disk, Groups: homes}, false
	for controller := range homes {
		shared = shared || slices.ContainsFunc(membersBelow(l.dir(controller)), func(pid int) bool { return pid == os.Getpid() || !belongs(pid) })
	}
	if !shared {
		if l.unified() && !exists(l.dir(""), "io.max") {
			l.Disk = Disk{}
		}
		l.Knobs, err = l.readKnobs()
		return l, err
	}
	l.Groups, l.Homes = map[string]string{}, homes
	for controller, home := range homes {
		// Version 2 gives no controller to a child of a group with processes. One below the daemon's would be killed with its service.
		if controller == "" {
			home = "/"
		}
		l.Groups[controller] = filepath.Join(home, c.prefix+"-loan")
	}
	return l, nil
}

func (c *Cgroups) groupsOf(pid int) (groups map[string]string, err error) {
	groups = map[string]string{}
	if c.version == 2 {
		groups[""], err = cgroup2.PidGroupPath(pid)
		return groups, err
	}
	for _, controller := range []cgroup1.Name{cgroup1.Cpu, cgroup1.Cpuacct, cgroup1.Blkio, cgroup1.Memory} {
		path, err := cgroup1.PidPath(pid)(controller)
		if err != nil {
			return nil, err
		}
		groups[string(controller)] = path
	}
	return groups, nil
}

// Check says why the loan could not hold some limits.
func (l Loan) Check(limits Limits) error {
	if l.Homes != nil || !l.unified() {
		return nil
	}
	if ceiling := ceilingAbove(l.dir("")).CPU; ceiling > 0 && limits.CPU > ceiling {
		return fmt.Errorf("cpu %v is more than the %v that a cgroup above %s allows; use a smaller level, or lift that limit", limits.CPU, ceiling, l.Groups[""])
	}
	if limits.CPU > 0 && !exists(l.dir(""), "cpu.max") || limits.LimitsDisk() && !exists(l.dir(""), "io.max") {
		return fmt.Errorf("cgroup %s lacks the controller for %v; under systemd, run `systemctl set-property --runtime UNIT CPUWeight=100 IOAccounting=yes`", l.Groups[""], limits)
	}
	return nil
}

// Take sets no limit yet. It asks for the program's processes, parents first, until it has moved them all.
func (l Loan) Take(processes func() []int) (*Borrowed, error) {
	b := &Borrowed{loan: l, knobs: l.Knobs}
	var err error
	if l.Homes != nil {
		if err := l.move(processes); err != nil {
			return nil, err
		}
		if b.knobs, err = l.readKnobs(); err != nil {
			return nil, err
		}
	}
	for _, k := range b.knobs {
		// Some kernels count a disk's IO only once a limit, even none, has been written for it.
		if err := k.write(k.Own); err != nil {
			return nil, err
		}
	}
	b.meter, err = l.openMeter()
	return b, err
}

func (l Loan) openMeter() (controls, error) {
	if l.unified() {
		group, err := cgroup2.Load(l.Groups[""])
		return &v2Controls{group: group, disk: l.Disk}, err
	}
	h, err := openV1()
	if err != nil {
		return nil, err
	}
	lent := slices.DeleteFunc(h.(v1).subsystems, func(s cgroup1.Subsystem) bool { return s.Name() == cgroup1.Cpuset })
	group, err := cgroup1.Load(func(name cgroup1.Name) (string, error) { return l.Groups[string(name)], nil },
		cgroup1.WithHierarchy(func() ([]cgroup1.Subsystem, error) { return lent, nil }))
	return &v1Controls{group: group, disk: l.Disk}, err
}

func (l Loan) move(processes func() []int) error {
	if l.unified() {
		if err := os.WriteFile(filepath.Join(mount, "cgroup.subtree_control"), []byte("+cpu +io +memory"), 0); err != nil {
			return fmt.Errorf("cannot hand the controllers down from the root cgroup: %w", err)
		}
	}
	for controller := range l.Groups {
		dir := l.dir(controller)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		// A child that is born after its parent was moved is in the group already, so a second pass finds every other.
		for range 2 {
			if err := join(dir, processes()); err != nil {
				return err
			}
		}
	}
	return nil
}

func join(dir string, pids []int) error {
	for _, pid := range pids {
		err := os.WriteFile(filepath.Join(dir, "cgroup.procs"), []byte(strconv.Itoa(pid)), 0)
		if err != nil && !errors.Is(err, syscall.ESRCH) {
			return fmt.Errorf("cannot move process %d: %w", pid, err)
		}
	}
	return nil
}

// Return undoes as much of the loan as was taken, and ends no process.
func (l Loan) Return() (err error) {
	for _, k := range l.Knobs {
		// A group that is gone has nothing to be put back.
		if failed := k.write(k.Own); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	for _, controller := range slices.Sorted(maps.Keys(l.Homes)) {
		home := filepath.Join(mount, controller, l.Homes[controller])
		for !exists(home, "cgroup.procs") && home != mount {
			home = filepath.Dir(home)
		}
		err = errors.Join(err, vacate(l.dir(controller), home))
	}
	return err
}

func vacate(dir, home string) error {
	unthrottle(dir)
	for deadline := time.Now().Add(removalTimeout); ; time.Sleep(10 * time.Millisecond) {
		err := join(home, members(dir))
		if errors.Is(err, syscall.EBUSY) {
			// Its own group is gone, and under version 2 one that hands controllers down takes no process.
			err = join(mount, members(dir))
		}
		if err != nil {
			return err
		}
		err = syscall.Rmdir(dir)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("cannot remove %s, which holds processes %v: %w", dir, members(dir), err)
		}
	}
}
