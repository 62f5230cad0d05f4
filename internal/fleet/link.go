package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Address is the way to a broker.
type Address struct {
	// URL may list several servers of one cluster, with commas, and may hold a user and password or a token.
	URL string
	// Credentials is a NATS credentials file, and CA a certificate to trust. Both may be empty.
	Credentials, CA string
	// InProcess, if set, stands in for the rest.
	InProcess nats.InProcessConnProvider
	Secret    Secret
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

func (a Address) options() ([]nats.Option, error) {
	// While cut off, sending fails at once, and the sender decides whether it still matters.
	options := []nats.Option{nats.Name("harnessd"), nats.MaxReconnects(-1), nats.ReconnectWait(retryDelay), nats.ReconnectBufSize(-1), nats.PingInterval(5 * time.Second)}
	if a.InProcess != nil {
		return append(options, nats.InProcessServer(a.InProcess), nats.Token(a.Secret.Token())), nil
	}
	loggedIn, secure := a.Credentials != "", a.CA != ""
	for server := range strings.SplitSeq(a.URL, ",") {
		parsed, err := url.Parse(strings.TrimSpace(server))
		if err != nil || parsed.Scheme != "nats" && parsed.Scheme != "tls" || parsed.Hostname() == "" {
			return nil, errors.New("--broker is not a NATS server's URL; write it like tls://coordinator:4222, or nats://127.0.0.1:4222")
		}
		if parsed.Scheme != "tls" && !isLoopback(parsed.Hostname()) {
			return nil, fmt.Errorf("a broker beyond loopback needs TLS; write --broker tls://%s, and give its authority's certificate as --broker-ca", parsed.Host)
		}
		loggedIn, secure = loggedIn || parsed.User != nil, secure || parsed.Scheme == "tls"
	}
	if a.Credentials != "" {
		options = append(options, nats.UserCredentials(a.Credentials))
	}
	if !loggedIn {
		options = append(options, nats.Token(a.Secret.Token()))
	}
	if a.CA != "" {
		options = append(options, nats.RootCAs(a.CA))
	}
	if !secure {
		// A cluster would otherwise name its other members, beyond loopback.
		options = append(options, nats.IgnoreDiscoveredServers())
	}
	return options, nil
}

// A link is a connection to the broker, which mends itself.
type link struct {
	secret Secret
	conn   *nats.Conn
	js     jetstream.JetStream
	log    *slog.Logger
	// bootID is the same for all that run on one kernel, until it boots again.
	bootID string
}

const (
	// retryDelay is the wait before another try at the broker.
	retryDelay = 250 * time.Millisecond
	// tryTimeout is how long one try may take.
	tryTimeout = 5 * time.Second
)

// dial waits for a broker that is not up yet, and fails on one that turns it away.
func dial(ctx context.Context, address Address, log *slog.Logger, more ...nats.Option) (*link, error) {
	options, err := address.options()
	if err != nil {
		return nil, err
	}
	options = append(options, nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
		if err != nil {
			log.Warn("lost the broker, and trying again", "error", err)
		}
	}), nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
		log.Warn("the broker reports an error", "error", err)
	}))
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return nil, err
	}
	l, told := &link{secret: address.Secret, log: log, bootID: strings.TrimSpace(string(boot))}, false
	err = retry(ctx, func(context.Context) (err error) {
		if l.conn, err = nats.Connect(address.URL, append(options, more...)...); err != nil && isOutage(err) && !told {
			told = true
			log.Warn("waiting for the broker", "error", err)
		}
		return err
	})
	if errors.Is(err, nats.ErrAuthorization) {
		return nil, errors.New("the broker refused the credentials; give the coordinator's secret as --pool-secret-file or, for your own NATS server, its login in --broker or --broker-creds")
	} else if err != nil {
		return nil, fmt.Errorf("cannot join the broker: %w", err)
	}
	l.js, err = jetstream.New(l.conn)
	return l, err
}

// isOutage tells an outage from a refusal.
func isOutage(err error) bool {
	if _, network := errors.AsType[*net.OpError](err); network {
		return true
	}
	for _, outage := range []error{
		context.DeadlineExceeded, io.EOF, nats.ErrTimeout, nats.ErrNoServers, nats.ErrNoResponders, nats.ErrReconnectBufExceeded,
		nats.ErrConnectionReconnecting, nats.ErrDisconnected, jetstream.ErrNoStreamResponse, jetstream.ErrAsyncPublishTimeout,
		os.ErrDeadlineExceeded,
	} {
		if errors.Is(err, outage) {
			return true
		}
	}
	// A cluster that is electing a leader is unavailable for now. The others are the answers of a server whose disk is full.
	const temporarilyUnavailable, insufficientResources, storeFailed, streamOffline = 10008, 10023, 10077, 10118
	answer, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains([]jetstream.ErrorCode{temporarilyUnavailable, insufficientResources, storeFailed, streamOffline}, answer.ErrorCode)
}

// retry outlasts any outage, until the context ends.
func retry(ctx context.Context, try func(context.Context) error) error {
	return retryFor(ctx, tryTimeout, try)
}

func retryFor(ctx context.Context, timeout time.Duration, try func(context.Context) error) error {
	for {
		limited, cancel := context.WithTimeout(ctx, timeout)
		err := try(limited)
		cancel()
		if err == nil || !isOutage(err) && ctx.Err() == nil {
			return err
		}
		if err := sleep(ctx, retryDelay); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, span time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(span):
		return nil
	}
}
