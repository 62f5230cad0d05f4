// Package broker is the NATS server that a coordinator can run within itself. It imports nothing of the project.
package broker

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// Options says where the server listens and keeps its queues.
type Options struct {
	Address netip.AddrPort
	Dir     string
	Token   string
	// Certificate may be nil on loopback only.
	Certificate *tls.Certificate
}

// maxPayload holds the traces of a trial of several hours.
const maxPayload = 8 << 20

// start returns a server that takes connections. When that stops writing, the channel gets the bytes that were free.
func start(options Options, log *slog.Logger, full chan<- uint64) (*server.Server, error) {
	settings := &server.Options{
		Host: options.Address.Addr().String(), Port: int(options.Address.Port()), Authorization: options.Token,
		JetStream: true, StoreDir: options.Dir, MaxPayload: maxPayload, NoSigs: true, DisableJetStreamBanner: true,
	}
	switch {
	case options.Certificate != nil:
		settings.TLSConfig = &tls.Config{Certificates: []tls.Certificate{*options.Certificate}, MinVersion: tls.VersionTLS12}
	case !options.Address.Addr().IsLoopback():
		return nil, errors.New("a broker beyond loopback needs TLS; give --broker-cert and --broker-key")
	}
	s, err := server.NewServer(settings)
	if err != nil {
		return nil, err
	}
	failed := make(chan error, 1)
	s.SetLogger(logger{log, options.Dir, failed, full}, false, false)
	s.Start()
	for !s.ReadyForConnections(50 * time.Millisecond) {
		select {
		case err := <-failed:
			s.Shutdown()
			return nil, fmt.Errorf("the broker cannot start: %w", err)
		default:
		}
	}
	return s, nil
}

// logger passes on what an operator needs of the server's log. The interface is the server's.
type logger struct {
	log    *slog.Logger
	dir    string
	failed chan<- error
	full   chan<- uint64
}

func (logger) Noticef(string, ...any) {}
func (logger) Debugf(string, ...any)  {}
func (logger) Tracef(string, ...any)  {}

func (l logger) Warnf(format string, v ...any) {
	l.log.Warn("broker", "message", fmt.Sprintf(format, v...))
}
func (l logger) Errorf(format string, v ...any) {
	message := fmt.Sprintf(format, v...)
	l.log.Error("broker", "message", message)
	// The server has no other way to say that it has stopped writing.
	var free uint64
	switch {
	case strings.Contains(message, "file resource limits exceeded"):
		// It takes at most three quarters of what was free at its start.
		free = freeBytes(l.dir)
	case !strings.Contains(message, syscall.ENOSPC.Error()) && !strings.Contains(message, "will be DISABLED"):
		return
	}
	select {
	case l.full <- free:
	default:
	}
}

func (l logger) Fatalf(format string, v ...any) {
	l.Errorf(format, v...)
	select {
	case l.failed <- fmt.Errorf(format, v...):
	default:
	}
}
