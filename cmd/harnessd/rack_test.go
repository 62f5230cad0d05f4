package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"harness/internal/campaign"
	"harness/internal/fleet"
	"harness/internal/hosttest"
	"harness/internal/results"
)

// A rack is a coordinator with its workers.
type rack struct {
	*lab
	secret, broker string
}

// portsTaken keeps two tests from one port.
var portsTaken atomic.Int32

// freeAddress is below the ports that the kernel hands out, one of which another listener might get first.
func freeAddress(t *testing.T) string {
	for range 100 {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", 10_000+os.Getpid()%90*100+int(portsTaken.Add(1)))); err == nil {
			defer listener.Close()
			return listener.Addr().String()
		}
	}
	t.Fatal("no port is free")
	return ""
}

func member(t *testing.T, flags ...string) *lab {
	l := unstarted(t)
	l.flags = flags
	return l
}

// longLease is for a test in which a live worker must not be missed, however busy the host.
const longLease = "--lease=20s"

func unstartedRack(t *testing.T, flags ...string) *rack {
	r := &rack{lab: member(t), broker: freeAddress(t)}
	r.secret = r.write("secret", "the-secret-of-this-rack\n")
	hosttest.Must(t, os.Chmod(r.secret, 0o600))
	r.flags = append([]string{"--pool-secret-file", r.secret, "--lease", fleet.MinLease.String()}, flags...)
	return r
}

// newRack uses the built-in broker.
func newRack(t *testing.T, flags ...string) *rack {
	r := unstartedRack(t, flags...)
	r.flags = append(r.flags, "--broker-listen", r.broker)
	r.start()
	return r
}

// worker is yet to start. Later flags replace earlier ones.
func (r *rack) worker(pool, name string, flags ...string) *lab {
	return member(r.T, append([]string{"--join", pool, "--worker-name", name, "--broker", "nats://" + r.broker, "--pool-secret-file", r.secret}, flags...)...)
}

func (r *rack) join(pool, name string, flags ...string) *lab {
	return r.admit(r.worker(pool, name, flags...), name)
}

func (r *rack) admit(w *lab, name string) *lab {
	w.launch(w.command())
	r.awaitWorker(name, "to join", func(campaign.Worker) bool { return true })
	return w
}

// joinInMemory has a tmpfs, with these options, for a data directory.
func (r *rack) joinInMemory(name, options string) *lab {
	w := r.worker("rack", name)
	hosttest.Must(r, os.Mkdir(w.data(), 0o755))
	hosttest.Must(r, syscall.Mount("tmpfs", w.data(), "tmpfs", 0, options))
	r.Cleanup(func() { w.stop(syscall.SIGTERM); hosttest.Must(r, syscall.Unmount(w.data(), 0)) })
	return r.admit(w, name)
}

func (r *rack) roster() []campaign.Worker { return decode[[]campaign.Worker](r.lab, "workers") }

func (r *rack) awaitWorker(name, what string, happened func(campaign.Worker) bool) {
	r.Helper()
	hosttest.Await(r, name+" "+what, func() bool {
		return slices.ContainsFunc(r.roster(), func(w campaign.Worker) bool { return w.Name == name && happened(w) })
	})
}

func measuring(w campaign.Worker) bool { return w.Current != nil && w.Current.Phase == "measuring" }

// sleeps is a campaign of that many trials, each of that many seconds, on the pool "rack".
func (r *rack) sleeps(name string, trials int, seconds float64) string {
	return r.experiment(name, "workers: {pool: rack}", command(fmt.Sprintf("run: [sleep, '%v']", seconds)), "space: {cpu: [50%]}", fmt.Sprintf("measure: {repeats: %d}", trials))
}

// heldCommand lasts until its worker's hold, if it has one, is released.
const heldCommand = `workload: {kind: command, run: [sh, -c, 'while [ -e "${HOME%/data/*}/hold" ]; do sleep 0.05; done']}`

// heldGrid is like sleeps, with heldCommand and the name "grid".
func (r *rack) heldGrid(trials int) string {
	return r.experiment("grid", "workers: {pool: rack}", heldCommand, "space: {cpu: [50%]}", fmt.Sprintf("measure: {repeats: %d}", trials))
}

func (l *lab) hold() (release func()) {
	hosttest.Must(l, os.Chmod(l.dir, 0o711))
	path := l.write("hold", "")
	return func() { hosttest.Must(l, os.Remove(path)) }
}

// requireExactly follows a campaign to its end, which must be that many different trials with no fault. It returns their runs by host.
func (r *rack) requireExactly(name string, trials int) map[string][]results.JudgedRun {
	r.Helper()
	r.awaitStatus(name, "its end", func(s campaign.Status) bool { return s.State == "completed" })
	byHost, seeds, runs := map[string][]results.JudgedRun{}, map[uint64]bool{}, r.runs(name)
	for _, run := range runs {
		byHost[run.Host], seeds[run.Seed] = append(byHost[run.Host], run), run.Fault == nil
	}
	for _, sound := range seeds {
		if !sound {
			r.Errorf("%s has a fault: %+v", name, runs)
		}
	}
	if len(runs) != trials || len(seeds) != trials {
		r.Errorf("%s has %d runs of %d trials, not %d", name, len(runs), len(seeds), trials)
	}
	return byHost
}

// A cable carries connections to a server, except while it is pulled.
type cable struct {
	net.Listener
	// capacity is the bytes after which a connection stalls, in each direction.
	capacity int64
	mu       sync.Mutex
	pulled   bool
	open     []net.Conn
}

func newCable(t *testing.T, server string, capacity int64) *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	hosttest.Must(t, err)
	c := &cable{Listener: listener, capacity: capacity}
	t.Cleanup(func() { c.Close(); c.pull(true) })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			c.carry(near, server)
		}
	}()
	return c
}

func (c *cable) carry(near net.Conn, server string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pulled {
		near.Close()
		return
	}
	far, err := net.Dial("tcp", server)
	if err != nil {
		near.Close()
		return
	}
	c.open = append(c.open, near, far)
	for _, ends := range [][2]net.Conn{{near, far}, {far, near}} {
		go func() {
			if _, err := io.CopyN(ends[0], ends[1], c.capacity); err != nil {
				ends[0].Close()
			}
		}()
	}
}

func (c *cable) pull(pulled bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.open {
		conn.Close()
	}
	c.pulled, c.open = pulled, nil
}

// revive starts a killed worker again, which cleans its host.
func (l *lab) revive() {
	if l.daemon != nil {
		l.stop(syscall.SIGKILL)
	}
	l.launch(l.command())
}
