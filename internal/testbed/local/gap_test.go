package local_test

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"harness/internal/engine/mysql"
	"harness/internal/hosttest"
	"harness/internal/hosttest/systemtest"
	"harness/internal/tpcc"
)

// BenchmarkGap compares the time from one trial's end to the next server's
// first answer with a bare cp -a, sync and start, in turns.
func BenchmarkGap(b *testing.B) {
	machine, ctx, program := hosttest.Machine(b), b.Context(), hosttest.Program(b, "mariadbd")
	bed, request := systemtest.Prepare(b, machine, "workload: {kind: tpcc, warehouses: 2}\nspace: {buffer_pool: [256MiB]}")
	snapshots, err := filepath.Glob(string(machine.Snapshot("*")))
	hosttest.Must(b, err)
	system, err := bed.Start(ctx, request)
	hosttest.Must(b, err)
	var ours, bare time.Duration
	for b.Loop() {
		_, err := tpcc.Run(ctx, system.Server().Database(), tpcc.Options{Warehouses: 2, Connections: 8, Protocol: tpcc.Procedures}, 0, 2*time.Second)
		hosttest.Must(b, err)
		started := time.Now()
		hosttest.Must(b, system.Close(ctx, nil))
		system, err = bed.Start(ctx, request)
		hosttest.Must(b, err)
		ours += time.Since(started)
		bare += bareStart(b, program, snapshots[0])
	}
	hosttest.Must(b, system.Close(ctx, nil))
	b.ReportMetric(ours.Seconds()/float64(b.N), "s/gap")
	b.ReportMetric(ours.Seconds()/bare.Seconds(), "x-bare")
}

func bareStart(b *testing.B, program, snapshot string) time.Duration {
	dir := filepath.Join(hosttest.Dir(b), "copy")
	unix.Sync()
	started := time.Now()
	hosttest.Must(b, exec.Command("cp", "-a", snapshot, dir).Run())
	unix.Sync()
	cmd := exec.Command(program, "--no-defaults", "--user=root", "--datadir="+dir, "--socket=s", "--skip-networking", "--innodb-buffer-pool-size=256M")
	hosttest.Must(b, cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	database, err := mysql.ParseDSN("root@unix(" + dir + "/s)/tpcc")
	hosttest.Must(b, err)
	for tpcc.Prepare(b.Context(), database, tpcc.Options{Warehouses: 2, Protocol: tpcc.Batches}) != nil {
		time.Sleep(5 * time.Millisecond)
	}
	return time.Since(started)
}
