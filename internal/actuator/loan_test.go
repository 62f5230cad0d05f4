package actuator_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"harness/internal/actuator"
	"harness/internal/hosttest"
	"harness/internal/quantity"
	"harness/internal/testbed"
)

// lend limits a busy process, and returns the loan as a daemon would that was killed meanwhile.
func lend(t *testing.T, machine *testbed.Machine, pid int, moves bool) {
	t.Helper()
	loan, err := machine.Cgroups.PlanLoan(pid, machine.Disk, func(other int) bool { return other == pid })
	hosttest.Must(t, err)
	noted, err := json.Marshal(loan)
	if hosttest.Must(t, err); (loan.Homes != nil) != moves {
		t.Fatalf("%s", noted)
	}
	defer func() {
		var recovered actuator.Loan
		hosttest.Must(t, json.Unmarshal(noted, &recovered))
		hosttest.Must(t, recovered.Return())
		hosttest.Must(t, recovered.Return())
	}()
	borrowed, err := loan.Take(func() []int { return []int{pid} })
	hosttest.Must(t, err)
	hosttest.Must(t, borrowed.Apply(actuator.Limits{CPU: 0.2, Write: quantity.Bandwidth(quantity.MiB), IOPS: 50}))
	if borrowed.Verify(actuator.Limits{CPU: 0.2}) == nil {
		t.Error("other limits read back too")
	}
	hosttest.Near(t, "cores used", rate(t, borrowed, 2*time.Second, func(u actuator.Usage) float64 { return u.CPU.Seconds() }), 0.2, 0.15)
}

func spinning(t *testing.T) int {
	cmd := exec.Command("sh", "-c", "while :; do :; done")
	hosttest.Must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return cmd.Process.Pid
}

func groupsOf(t *testing.T, pid int) string {
	groups, err := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", pid))
	hosttest.Must(t, err)
	return string(groups)
}

func TestAProgramInASharedGroupIsMovedAndMovedBack(t *testing.T) {
	machine, pid := hosttest.Machine(t), spinning(t)
	before := groupsOf(t, pid)
	if lend(t, machine, pid, true); groupsOf(t, pid) != before {
		t.Errorf("it was in\n%sand is in\n%s", before, groupsOf(t, pid))
	}
}

func TestAProgramsOwnGroupGetsItsLimitsBack(t *testing.T) {
	machine, pid := hosttest.Machine(t), spinning(t)
	group, err := machine.Cgroups.Create("own.service", machine.Disk)
	hosttest.Must(t, err)
	own := actuator.Limits{CPU: 0.5, Read: quantity.Bandwidth(8 * quantity.MiB), Memory: 64 * quantity.MiB}
	hosttest.Must(t, group.Apply(own))
	hosttest.Must(t, group.Add(pid))
	prefix, err := testbed.Prefix(machine.Dir())
	if hosttest.Must(t, err); !slices.Equal(machine.Cgroups.UnitMembers(prefix+"-own"), []int{pid}) {
		t.Errorf("the unit has %v", machine.Cgroups.UnitMembers(prefix+"-own"))
	}
	lend(t, machine, pid, false)
	hosttest.Must(t, group.Verify(own))
}
