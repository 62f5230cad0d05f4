package libvirt_test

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

	"harness/internal/actuator/virt"
	"harness/internal/hosttest"
	"harness/internal/hosttest/systemtest"
	"harness/internal/record"
	"harness/internal/testbed"
)

// BenchmarkReset compares the time from one trial's end to the next guest's
// first answer, with its settings read back, with a bare QEMU's boot of the same image, in turns.
func BenchmarkReset(b *testing.B) {
	guest, ctx := hosttest.Guest(b), b.Context()
	b.Setenv(virt.URIVariable, hosttest.StartLibvirtd(b).URI())
	machine, err := testbed.OpenMachine(hosttest.OpenDir(b), "nobody")
	hosttest.Must(b, err)
	bed, request := systemtest.Prepare(b, machine, "testbed: {kind: libvirt, xml: "+guest+"/domain.xml}\nworkload: {kind: tpcc}\nspace: {buffer_pool: [128MiB]}")
	var run record.Run
	bed.Label(&run)
	var ours, bare time.Duration
	for b.Loop() {
		started := time.Now()
		system, err := bed.Start(ctx, request)
		hosttest.Must(b, err)
		hosttest.Must(b, system.Close(ctx, nil))
		ours += time.Since(started)
		bare += bareBoot(b, guest, run.Emulated)
	}
	b.ReportMetric(ours.Seconds()/float64(b.N), "s/reset")
	b.ReportMetric(ours.Seconds()/bare.Seconds(), "x-bare")
}

// bareBoot ends at the first answer to a query. Like a trial's, it reads its disk past the host's page cache, and starts its agent.
func bareBoot(b *testing.B, guest string, emulated bool) time.Duration {
	networks, err := virt.Wire(1, 3306)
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
