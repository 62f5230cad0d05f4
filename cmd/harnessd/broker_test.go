package main

import (
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"harness/internal/campaign"
	"harness/internal/fleet"
	"harness/internal/hosttest"
)

// rackOnSmallDisk has yet to start, and has 64 MiB for its broker.
func rackOnSmallDisk(t *testing.T) (r *rack, disk string) {
	r = unstartedRack(t, longLease)
	r.flags = append(r.flags, "--broker-listen", r.broker)
	r.start()
	r.stop(syscall.SIGTERM)
	disk = r.data("broker")
	hosttest.Must(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=64m"))
	t.Cleanup(func() { hosttest.Must(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	return r, disk
}

func (r *rack) awaitBrokerTrouble() {
	r.awaitStatus("grid", "word of the broker", func(s campaign.Status) bool {
		return strings.Contains(s.Message+strings.Join(s.Warnings, ""), "room on its disk")
	})
}

func fullBroker(t *testing.T) {
	r, disk := rackOnSmallDisk(t)
	r.start()
	release := r.join("rack", "a").hold()
	r.ctl("run", "--detach", r.heldGrid(12))
	r.awaitWorker("a", "to measure", measuring)
	filler := filepath.Join(disk, "filler")
	if os.WriteFile(filler, make([]byte, 64<<20), 0o600) == nil {
		t.Fatal("the disk did not fill")
	}
	release()
	r.awaitBrokerTrouble()
	hosttest.Must(t, os.Remove(filler))
	r.requireExactly("grid", 12)
}

// cappedBroker starts on a disk that is nearly full, and NATS then sets itself a limit that the input is above.
func cappedBroker(t *testing.T) {
	r, disk := rackOnSmallDisk(t)
	filler := filepath.Join(disk, "filler")
	hosttest.Must(t, os.WriteFile(filler, make([]byte, 52<<20), 0o600))
	r.start()
	r.join("rack", "a")
	r.write("large", strings.Repeat("0123456789", 1<<20))
	r.ctl("run", "--detach", r.experiment("grid", "workers: {pool: rack}", command("run: [test, -s, large], inputs: large"), "measure: {repeats: 2}"))
	r.awaitBrokerTrouble()
	hosttest.Must(t, os.Remove(filler))
	r.requireExactly("grid", 2)
}

func forgetfulBroker(t *testing.T) {
	r := unstartedRack(t)
	start := func() *server.Server {
		own, err := server.NewServer(&server.Options{
			Host: "127.0.0.1", Port: int(netip.MustParseAddrPort(r.broker).Port()), JetStream: true, StoreDir: t.TempDir(), NoSigs: true,
		})
		hosttest.Must(t, err)
		own.Start()
		hosttest.Await(r, "the lab's own NATS server", func() bool { return own.ReadyForConnections(time.Second) })
		t.Cleanup(own.Shutdown)
		return own
	}
	first := start()
	r.flags = append(r.flags, "--broker", "nats://"+r.broker)
	r.start()
	release := r.join("rack", "a").hold()
	// The input has several parts, the last of them short.
	r.write("large", strings.Repeat("0123456789", 1<<20))
	r.ctl("run", "--detach", r.experiment("grid", "workers: {pool: rack}", strings.TrimSuffix(heldCommand, "}")+", inputs: large}", "measure: {repeats: 4}"))
	r.awaitWorker("a", "to measure", measuring)
	first.Shutdown()
	first.WaitForShutdown()
	start()
	release()
	r.requireExactly("grid", 4)
	r.awaitWorker("a", "to rest", func(w campaign.Worker) bool { return w.State == fleet.Idle })
	r.stop(syscall.SIGTERM)
	r.requireStreamsKeepTheirSettings()
}

// requireStreamsKeepTheirSettings edits each stream as an operator might, and starts the coordinator.
func (r *rack) requireStreamsKeepTheirSettings() {
	const edited = 1 << 30
	connection, err := nats.Connect(r.broker)
	hosttest.Must(r, err)
	defer connection.Close()
	broker, err := jetstream.New(connection)
	hosttest.Must(r, err)
	for stream := range broker.ListStreams(r.Context()).Info() {
		stream.Config.MaxBytes = edited
		_, err := broker.UpdateStream(r.Context(), stream.Config)
		hosttest.Must(r, err)
	}
	r.start()
	r.awaitWorker("a", "to be seen", func(w campaign.Worker) bool { return w.State == fleet.Idle })
	kept := 0
	for stream := range broker.ListStreams(r.Context()).Info() {
		if stream.Config.MaxBytes == edited {
			kept++
		}
	}
	if kept != 4 {
		r.Errorf("%d of 4 streams kept their size", kept)
	}
	r.stop(syscall.SIGTERM)
}
