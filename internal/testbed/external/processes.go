package external

import (
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/shirou/gopsutil/v3/process"

	"harness/internal/actuator"
	"harness/internal/testbed"
)

// A family is each process's parent, at one moment.
type family map[int]int

func readFamily() family {
	f := family{}
	all, _ := process.Processes() // With none, no server is found.
	for _, p := range all {
		if parent, err := p.Ppid(); err == nil {
			f[int(p.Pid)] = int(parent)
		}
	}
	return f
}

// below lists a process and its descendants, parents first.
func (f family) below(pid int) []int {
	if _, alive := f[pid]; !alive {
		return nil
	}
	pids := []int{pid}
	for i := 0; i < len(pids); i++ {
		for child, parent := range f {
			if parent == pids[i] {
				pids = append(pids, child)
			}
		}
	}
	return pids
}

// A located server is one whose processes have been found.
type located struct {
	// pid is of its first process.
	pid  int
	loan actuator.Loan
	// diskErr says why its IO can be neither limited nor metered.
	diskErr error
}

func (l located) processes() []int { return readFamily().below(l.pid) }

// locate finds the one server among a target's processes. It changes nothing.
func locate(site testbed.Site, target Target) (located, error) {
	f, cgroups := readFamily(), site.Machine.Cgroups
	var named []int
	switch target.By {
	case PID:
		pid, _ := strconv.Atoi(target.Name) // The file's reader has checked it.
		named = f.below(pid)
	case Cgroup:
		named = cgroups.Members(target.Name)
	case Unit:
		named = cgroups.UnitMembers(target.Name)
	}
	isServer := func(pid int) bool {
		name, _ := (&process.Process{Pid: int32(pid)}).Name() // One that has ended is none.
		return slices.Contains(site.Engines.Programs(), name)
	}
	servers := slices.DeleteFunc(slices.Clone(named), func(pid int) bool { return !isServer(pid) })
	first := slices.DeleteFunc(slices.Clone(servers), func(pid int) bool { return slices.Contains(servers, f[pid]) })
	switch {
	case len(named) == 0:
		return located{}, fmt.Errorf("%v has no process on this machine; name the running server's, as the daemon's host sees it", target)
	case len(first) != 1:
		return located{}, fmt.Errorf("%v holds %d database servers, and must hold one; give the pid of the server's first process", target, len(first))
	}
	l := located{pid: first[0]}
	// Both kinds of server work in their data directory, and this link leads there even in a container.
	disk, err := actuator.DiskBehind(fmt.Sprintf("/proc/%d/cwd", l.pid))
	l.diskErr = err
	named = append(named, f.below(l.pid)...)
	for parent := f[l.pid]; parent > 1; parent = f[parent] {
		named = append(named, parent)
	}
	container := namespace(l.pid)
	l.loan, err = cgroups.PlanLoan(l.pid, disk, func(pid int) bool {
		_, known := f[pid]
		// One that is newer than the list, or is gone, is taken for a session of the server's.
		return !known || slices.Contains(named, pid) || container != namespace(os.Getpid()) && namespace(pid) == container
	})
	return l, err
}

func namespace(pid int) string {
	link, _ := os.Readlink(fmt.Sprintf("/proc/%d/ns/pid", pid)) // One that has ended is in none.
	return link
}
