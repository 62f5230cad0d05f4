package actuator_test

import (
	"os"
	"path/filepath"
	"testing"

	"harness/internal/actuator"
	"harness/internal/hosttest"
)

// systemd does this to the root group at each daemon-reload.
func TestControllersCannotBeTakenFromARun(t *testing.T) {
	limits := actuator.Limits{Read: 1 << 20, CPUSet: "0"}
	machine, group, _ := strained(t, limits, "sleep 60")
	if _, guest := os.LookupEnv("HARNESS_TEST_OWN_CGROUPS"); machine.Cgroups.Version() != 2 || !guest {
		t.Skip("only a guest's root group is the tests' to change")
	}
	for _, controller := range []string{"-io", "-cpuset"} {
		if os.WriteFile("/sys/fs/cgroup/cgroup.subtree_control", []byte(controller), 0) == nil {
			t.Errorf("the kernel took %s", controller)
		}
	}
	hosttest.Must(t, group.Verify(limits))
	hosttest.Must(t, group.Remove())
	if left, _ := filepath.Glob("/sys/fs/cgroup/harness-*"); left != nil {
		t.Errorf("%v is left", left)
	}
}
