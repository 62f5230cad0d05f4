package broker

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// room is the free disk at which a server is worth starting again.
const room = 32 << 20

// Broker is a server that is started again once its disk, having been full, has room. NATS would take no further write.
type Broker struct {
	server  atomic.Pointer[server.Server]
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start returns a broker that takes connections. The caller must Stop it.
func Start(options Options, log *slog.Logger) (*Broker, error) {
	full := make(chan struct{}, 1)
	s, err := start(options, log, full)
	if err != nil {
		return nil, err
	}
	b := &Broker{}
	b.server.Store(s)
	var ctx context.Context
	ctx, b.stop = context.WithCancel(context.Background())
	b.running.Go(func() {
		for needsRestart, tick := false, time.Tick(time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-full:
				needsRestart = true
			case <-tick:
				needsRestart = needsRestart && (!hasRoom(options.Dir) || !b.restart(options, log, full))
			}
		}
	})
	return b, nil
}

func hasRoom(dir string) bool {
	var stat syscall.Statfs_t
	return syscall.Statfs(dir, &stat) == nil && stat.Bavail*uint64(stat.Bsize) >= room
}

func (b *Broker) restart(options Options, log *slog.Logger, full chan struct{}) (started bool) {
	log.Warn("restarting the broker, whose disk has room again")
	b.shutDown()
	select {
	case <-full:
	default:
	}
	s, err := start(options, log, full)
	if err != nil {
		log.Error("the broker did not restart", "error", err)
		return false
	}
	b.server.Store(s)
	return true
}

func (b *Broker) shutDown() {
	s := b.server.Load()
	s.Shutdown()
	s.WaitForShutdown()
}

// Stop returns once the server has.
func (b *Broker) Stop() {
	b.stop()
	b.running.Wait()
	b.shutDown()
}

// URL is where it listens.
func (b *Broker) URL() string { return b.server.Load().ClientURL() }

// InProcessConn connects to the present server, without a socket.
func (b *Broker) InProcessConn() (net.Conn, error) { return b.server.Load().InProcessConn() }
