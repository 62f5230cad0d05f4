package testbed_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/engine/mysql"
	"harness/internal/hosttest"
	"harness/internal/quantity"
	"harness/internal/testbed"
	"harness/internal/tpcc"
)

func TestRestoredFileIsReadFromTheDisk(t *testing.T) {
	machine, source := hosttest.Machine(t), t.TempDir()
	hosttest.Must(t, os.WriteFile(filepath.Join(source, "data"), make([]byte, 8<<20), 0o644))
	// The second time the file is unchanged, and so not copied.
	for range 2 {
		dir, err := machine.Restore(t.Context(), source, "copy")
		hosttest.Must(t, err)
		group, err := machine.Group("reader")
		hosttest.Must(t, err)
		p, err := machine.Launch(group, testbed.Program{Args: []string{"cat", "data"}, Dir: dir})
		hosttest.Must(t, err)
		hosttest.Must(t, p.Wait().Err)
		usage, err := group.Usage()
		hosttest.Must(t, err)
		hosttest.Near(t, "MiB read", usage.Read.MiB(), 8, 0.1)
	}
}

func TestClearingScratchSparesWhatIsMountedInIt(t *testing.T) {
	machine, precious := hosttest.Machine(t), t.TempDir()
	hosttest.Must(t, os.WriteFile(filepath.Join(precious, "kept"), nil, 0o644))
	dir, err := machine.Workspace("mounted")
	hosttest.Must(t, err)
	hosttest.Must(t, unix.Mount(precious, dir, "", unix.MS_BIND, ""))
	hosttest.Must(t, machine.ClearScratch())
	if _, err := os.Stat(filepath.Join(precious, "kept")); err != nil {
		t.Error(err)
	}
}

func TestSettingsAreComparedWithWhatTheServerHolds(t *testing.T) {
	held := map[string]string{"innodb_buffer_pool_size": "268435456", "a": "ON", "b": "90.000000", "c": "O_DIRECT", "d": "1"}
	variable := func(name string, v dataset.Value) testbed.Settings {
		return testbed.Settings{Variables: map[string]dataset.Value{name: v}}
	}
	for _, c := range []struct {
		settings testbed.Settings
		ok       bool
	}{
		{testbed.Settings{Pool: 256 * quantity.MiB}, true}, {testbed.Settings{Pool: 200 * quantity.MiB}, false},
		{variable("a", dataset.Bool(true)), true}, {variable("a", dataset.Number(1)), true}, {variable("a", dataset.Bool(false)), false},
		{variable("b", dataset.Number(90)), true}, {variable("b", dataset.Number(99)), false}, {variable("d", dataset.Bool(true)), true},
		{variable("c", dataset.Category("o_direct")), true}, {variable("c", dataset.Category("fsync")), false}, {variable("e", dataset.Number(0)), false},
	} {
		if err := c.settings.Check(held); (err == nil) != c.ok {
			t.Errorf("%+v: %v", c.settings, err)
		}
	}
}

// BenchmarkGap compares the time from one trial's end to the next server's
// first answer with a bare cp -a, sync and start, in turns.
func BenchmarkGap(b *testing.B) {
	machine, ctx := hosttest.Machine(b), b.Context()
	server, err := machine.FindServer(ctx, hosttest.Program(b, "mariadbd"))
	hosttest.Must(b, err)
	snapshot := machine.Snapshot(server, 2, nil)
	hosttest.Must(b, snapshot.Load(ctx))
	var group *actuator.Cgroup
	restart := func() *testbed.Instance {
		if group != nil {
			hosttest.Must(b, group.Remove())
		}
		group, err = machine.Group("server")
		hosttest.Must(b, err)
		instance, err := snapshot.Start(ctx, group, testbed.Settings{Pool: 256 * quantity.MiB, Connections: 8})
		hosttest.Must(b, err)
		b.Cleanup(instance.Close)
		return instance
	}
	var ours, bare time.Duration
	for instance := restart(); b.Loop(); {
		_, err := tpcc.Run(ctx, instance.Database, tpcc.Options{Warehouses: 2, Connections: 8, Protocol: tpcc.Procedures}, 0, 2*time.Second)
		hosttest.Must(b, err)
		started := time.Now()
		instance = restart()
		ours += time.Since(started)
		bare += bareStart(b, server, snapshot.Dir())
	}
	b.ReportMetric(ours.Seconds()/float64(b.N), "s/gap")
	b.ReportMetric(ours.Seconds()/bare.Seconds(), "x-bare")
}

func bareStart(b *testing.B, server testbed.Server, snapshot string) time.Duration {
	dir := filepath.Join(hosttest.Dir(b), "copy")
	unix.Sync()
	started := time.Now()
	hosttest.Must(b, exec.Command("cp", "-a", snapshot, dir).Run())
	unix.Sync()
	cmd := exec.Command(server.Path, "--no-defaults", "--user=root", "--datadir="+dir, "--socket=s", "--skip-networking", "--innodb-buffer-pool-size=256M")
	hosttest.Must(b, cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	database, err := mysql.ParseDSN("root@unix(" + dir + "/s)/tpcc")
	hosttest.Must(b, err)
	for tpcc.Prepare(b.Context(), database, tpcc.Options{Warehouses: 2, Protocol: tpcc.Batches}) != nil {
		time.Sleep(5 * time.Millisecond)
	}
	return time.Since(started)
}
