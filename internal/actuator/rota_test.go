package actuator_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"harness/internal/actuator"
	"harness/internal/hosttest"
	"harness/internal/testbed"
)

// readersInTurn starts a direct reader under each quantum.
func readersInTurn(t *testing.T, quanta ...time.Duration) (machine *testbed.Machine, groups []*actuator.Cgroup) {
	machine = hosttest.Machine(t)
	dir, err := machine.Workspace("test")
	hosttest.Must(t, err)
	hosttest.Must(t, os.WriteFile(filepath.Join(dir, "data"), make([]byte, 32<<20), 0o644))
	hosttest.Must(t, testbed.Evict(dir))
	for _, quantum := range quanta {
		group, err := machine.Group("test")
		hosttest.Must(t, err)
		t.Cleanup(func() { hosttest.Must(t, group.Remove()) })
		_, err = machine.Launch(group, testbed.Program{Args: []string{"sh", "-c", "while dd if=data of=/dev/null bs=4K iflag=direct; do :; done"}, Dir: dir})
		hosttest.Must(t, err)
		hosttest.Must(t, group.Apply(actuator.Limits{Quantum: quantum}))
		groups = append(groups, group)
	}
	return machine, groups
}

func usages(t *testing.T, groups []*actuator.Cgroup) (all []actuator.Usage) {
	for _, group := range groups {
		usage, err := group.Usage()
		hosttest.Must(t, err)
		all = append(all, usage)
	}
	return all
}

func TestTurnsAtTheDiskDoNotOverlap(t *testing.T) {
	quanta := []time.Duration{32 * time.Millisecond, 64 * time.Millisecond, 128 * time.Millisecond}
	machine, groups := readersInTurn(t, quanta...)
	time.Sleep(time.Second)
	first := usages(t, groups)
	time.Sleep(16 * actuator.DiskRound)
	var reads []int64
	for i, last := range usages(t, groups) {
		turns := last.Turns.Since(first[i].Turns)
		// A reader with one request at a time queues at most one in a hold, and one more as the hold begins.
		if turns.Count < 14 || turns.HeldOps > 4*turns.Count || turns.Awaited < turns.Count*3/4 {
			t.Fatalf("with %v: %+v", quanta[i], turns)
		}
		hosttest.Near(t, "a turn's seconds", turns.Open.Seconds()/float64(turns.Count), quanta[i].Seconds(), 0.1)
		hosttest.Must(t, groups[i].Verify(actuator.Limits{Quantum: quanta[i]}))
		reads = append(reads, last.ReadOps-first[i].ReadOps)
	}
	if t.Logf("reads: %v", reads); !slices.IsSorted(reads) || reads[2] < 2*reads[0] {
		t.Errorf("the reads do not follow the quanta: %v", reads)
	}
	if groups[0].Verify(actuator.Limits{}) == nil || groups[0].Verify(actuator.Limits{Quantum: quanta[1]}) == nil {
		t.Error("other limits read back too")
	}
	extra, err := machine.Group("test")
	hosttest.Must(t, err)
	if extra.Apply(actuator.Limits{Quantum: quanta[1]}) == nil {
		t.Error("the round was given out twice")
	}
	hosttest.Must(t, groups[1].Apply(actuator.Limits{}))
	hosttest.Must(t, extra.Apply(actuator.Limits{Quantum: quanta[1]}))
	hosttest.Must(t, extra.Remove())
}
