package testbed_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"

	"harness/internal/actuator"
	"harness/internal/actuator/virt"
	"harness/internal/dataset"
	"harness/internal/experiment"
	"harness/internal/hosttest"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
)

// A user's own guest ignores the option file, and gets its settings this way.
func TestRunningServerAdoptsSettings(t *testing.T) {
	machine, ctx := hosttest.Machine(t), t.Context()
	server, err := machine.FindServer(ctx, hosttest.Program(t, "mariadbd"))
	hosttest.Must(t, err)
	snapshot := machine.Snapshot(server, 1, nil)
	hosttest.Must(t, snapshot.Load(ctx))
	group, err := machine.Group("server")
	hosttest.Must(t, err)
	instance, err := snapshot.Start(ctx, group, testbed.Settings{})
	hosttest.Must(t, err)
	defer instance.Close()
	wanted := testbed.Settings{Pool: 24 * quantity.MiB, Connections: 100, Variables: map[string]dataset.Value{
		"innodb_io_capacity": dataset.Number(300), "innodb_max_dirty_pages_pct": dataset.Number(50.5),
		"innodb_adaptive_hash_index": dataset.Bool(true), "init_connect": dataset.Category("DO '; SHUTDOWN'"),
	}}
	if wanted.Check(instance.Variables) == nil {
		t.Fatal("the server started with them")
	}
	hosttest.Must(t, instance.Adopt(ctx, wanted))
	if err := wanted.Check(instance.Variables); err != nil || instance.Variables["max_connections"] != "120" {
		t.Error(err, instance.Variables["max_connections"])
	}
	if instance.Adopt(ctx, testbed.Settings{Variables: map[string]dataset.Value{"innodb_page_size": dataset.Number(4096)}}) == nil {
		t.Error("a read-only variable was set")
	}
}

// BenchmarkReset compares the time from one trial's end to the next guest's
// first answer, with its settings read back, with a bare QEMU's boot of the same image, in turns.
func BenchmarkReset(b *testing.B) {
	guest, ctx := hosttest.Guest(b), b.Context()
	b.Setenv(virt.URIVariable, hosttest.StartLibvirtd(b).URI())
	machine, err := testbed.OpenMachine(hosttest.OpenDir(b), "nobody")
	hosttest.Must(b, err)
	blueprint, err := machine.Blueprint(ctx, experiment.Testbed{
		Domains: []experiment.Domain{{Name: "guest", Source: virt.Source{XML: guest + "/domain.xml"}}},
		Account: record.Account{User: "harness", Password: "harness"}, BootTimeout: time.Minute,
	})
	hosttest.Must(b, err)
	sizes, settings := []actuator.Limits{{}}, testbed.Settings{Pool: 128 * quantity.MiB, Connections: 8}
	hosttest.Must(b, blueprint.Load(ctx, 1, sizes))
	var ours, booting, bare time.Duration
	for b.Loop() {
		started := time.Now()
		hosttest.Must(b, blueprint.Boot(ctx, testbed.Boot{Sizes: sizes, Server: &settings}, func(g *testbed.Guests) error {
			defer func(created time.Time) { booting += time.Since(created) }(time.Now())
			server, err := g.Server(ctx, settings)
			if err == nil {
				server.Close()
			}
			return err
		}))
		ours += time.Since(started)
		bare += bareBoot(b, guest, blueprint.Emulated)
	}
	b.ReportMetric(ours.Seconds()/float64(b.N), "s/reset")
	b.ReportMetric((ours-booting).Seconds()/float64(b.N), "s/create+destroy")
	b.ReportMetric(ours.Seconds()/bare.Seconds(), "x-bare")
}

// bareBoot ends at the first answer to a query. Like a trial's, it reads its disk past the host's page cache, and starts its agent.
func bareBoot(b *testing.B, guest string, emulated bool) time.Duration {
	networks, err := virt.Wire(1, true)
	hosttest.Must(b, err)
	options, address := filepath.Join(b.TempDir(), "server.cnf"), networks[0].Server.String()
	hosttest.Must(b, os.WriteFile(options, []byte("[mysqld]\ninnodb-buffer-pool-load-at-startup=OFF\n"), 0o600))
	started := time.Now()
	cmd := exec.Command("qemu-system-x86_64", "-accel", map[bool]string{true: "tcg", false: "kvm"}[emulated], "-m", "1024", "-nodefaults", "-display", "none", "-serial", "null",
		"-kernel", guest+"/vmlinuz", "-initrd", guest+"/initrd", "-append", "console=ttyS0 quiet no_timer_check", "-drive", "format=raw,if=virtio,cache=none,snapshot=on,file="+guest+"/root.img",
		"-netdev", fmt.Sprintf("user,id=net,restrict=on,hostfwd=tcp:%s-10.0.2.15:3306", address), "-device", "virtio-net-pci,netdev=net,romfile=",
		"-device", "virtio-serial", "-chardev", "null,id=agent", "-device", "virtserialport,chardev=agent,name=org.qemu.guest_agent.0",
		"-fw_cfg", "opt/harness/server.cnf,file="+options)
	hosttest.Must(b, cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	config := mysql.NewConfig()
	config.User, config.Passwd, config.Net, config.Addr, config.Logger = "harness", "harness", "tcp", address, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	hosttest.Must(b, err)
	db := sql.OpenDB(connector)
	defer db.Close()
	for ; time.Since(started) < time.Minute; time.Sleep(50 * time.Millisecond) {
		ctx, cancel := context.WithTimeout(b.Context(), time.Second)
		_, err := db.ExecContext(ctx, "SELECT 1")
		if cancel(); err == nil {
			return time.Since(started)
		}
	}
	b.Fatal("the bare guest did not answer")
	return 0
}
