package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"harness/internal/hosttest"
	"harness/internal/results"
)

// Its guests prepare beside the parallel tests, so it must come after every serial one, as this file's name sees to.
// Its trial then waits to have the host, or the guests would be too starved to use up their limit.
func TestDatabaseOnAStorageGuest(t *testing.T) {
	guest := hosttest.Guest(t)
	untouched(t, guest)
	l := newGuestLab(t, hosttest.StartLibvirtd(t))
	source, err := os.ReadFile("../../examples/vm/two-vms.yaml")
	hosttest.Must(t, err)
	testbed, _, _ := strings.Cut(strings.ReplaceAll(string(source), "/var/lib/harness-guest", guest), "\nspace:")
	l.ctl("run", "--detach", l.write("two.yaml", testbed+fmt.Sprintf(`
space: {db.cpu: [100%%], storage.io: [512KiB/s], buffer_pool: [16MiB]}
measure: {warmup: 2s, duration: 8s, repeats: 1}
hooks: {before_trial: {run: [sh, -c, 'until [ -e %s/alone ]; do sleep 0.1; done']}}`, l.dir)))
	t.Parallel()
	// Between two other tests, it is alone only for a moment.
	for alone := 0; alone < 10; time.Sleep(100 * time.Millisecond) {
		if alone++; labs.Load() > 1 {
			alone = 0
		}
	}
	l.write("alone", "")
	l.ctl("watch", "two-vms")
	status, run := l.status("two-vms"), l.runs("two-vms")[0]
	db, storage := run.Domains["db"], run.Domains["storage"]
	if run.Status != results.Accepted || run.EffectivePool.MiB() != 16 || run.TPCC.Transactions == 0 || !strings.HasPrefix(status.Environment.Server, "MariaDB") {
		t.Fatalf("%+v, %+v", run, run.Fault)
	}
	if !strings.HasPrefix(string(run.Bottleneck), "storage.io") || storage.Write == 0 || db.Write > storage.Write/2 || db.CPU == 0 {
		t.Errorf("held by %s, with %+v", run.Bottleneck, run.Domains)
	}
}
