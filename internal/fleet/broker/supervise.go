package broker

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// room is the gain in free disk at which a server is worth starting again.
const room = 32 << 20

// Broker is a server that is started again once its disk, having been full, has room. NATS would take no further write.
type Broker struct {
	server  atomic.Pointer[server.Server]
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start returns a broker that takes connections. The caller must Stop it.
func Start(options Options, log *slog.Logger) (*Broker, error) {
	full := make(chan uint64, 1)
	s, err := start(options, log, full)
	if err != nil {
		return nil, err
	}
	b := &Broker{}
	b.server.Store(s)
	var ctx context.Context
	ctx, b.stop = context.WithCancel(context.Background())
	b.running.Go(func() {
		var restartAt uint64 // The free bytes, or 0 while the server writes.
		for tick := time.Tick(time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case free := <-full:
				restartAt = cmp.Or(restartAt, free+room)
			case <-tick:
				if restartAt > 0 && freeBytes(options.Dir) >= restartAt && b.restart(options, log, full) {
					restartAt = 0
				}
			}
		}
	})
	return b, nil
}

func freeBytes(dir string) uint64 {
	var stat syscall.Statfs_t
	_ = syscall.Statfs(dir, &stat) // A disk that cannot be asked has no room.
	return stat.Bavail * uint64(stat.Bsize)
}

func (b *Broker) restart(options Options, log *slog.Logger, full chan uint64) (started bool) {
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
