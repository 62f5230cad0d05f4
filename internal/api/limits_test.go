package api

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"harness/internal/campaign"
	"harness/internal/hosttest"
	"harness/internal/quantity"
)

func head(request string, length quantity.Bytes) string {
	return fmt.Sprintf("%s HTTP/1.1\r\nHost: x\r\nAuthorization: %s\r\nContent-Length: %d\r\n\r\n", request, asFull, length)
}

// pipes is a listener whose connections have no buffer, and follow a test's clock.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Addr() net.Addr { return new(net.TCPAddr) }

// converse sends a text to a server, and returns how long the server keeps the connection.
func converse(t *testing.T, server *http.Server, text string, then func(net.Conn)) time.Duration {
	listener, closed := make(pipes), make(chan struct{})
	server.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			close(closed)
		}
	}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()
	near, far := net.Pipe()
	defer near.Close()
	listener <- far
	started := time.Now()
	_, err := io.WriteString(near, text)
	hosttest.Must(t, err)
	go then(near)
	select {
	case <-closed:
	case <-time.After(time.Hour):
	}
	return time.Since(started).Truncate(time.Second)
}

func listens(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }

func TestStalledClientsAreDropped(t *testing.T) {
	for name, c := range map[string]struct {
		sends string
		then  func(net.Conn)
		kept  time.Duration
	}{
		"half a header":   {"GET /v1/campaigns HT", listens, headerTimeout},
		"half a body":     {head("POST /v1/plan", 100) + "{", listens, bodyTimeout},
		"an idle one":     {head("GET /v1/openapi.json", 0), listens, stallTimeout},
		"one that's deaf": {head("GET /v1/openapi.json", 0), func(net.Conn) {}, stallTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				_, server := NewServers(Backend{}, Tokens{Full: fullToken}, slog.New(slog.DiscardHandler))
				if kept := converse(t, server, c.sends, c.then); kept != c.kept {
					t.Errorf("it is kept for %v, not %v", kept, c.kept)
				}
			})
		})
	}
}

func TestAnUploadMayBeSlowButNotSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var received int64
		server := newServer(Backend{}, slog.New(slog.DiscardHandler)).serve(dropStalled(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			received, _ = io.Copy(io.Discard, deadlineBody(w, r, 100))
		})))
		kept := converse(t, server, head("PUT /", 100), func(conn net.Conn) {
			for range 10 {
				time.Sleep(stallTimeout / 2)
				fmt.Fprint(conn, "x")
			}
			listens(conn)
		})
		if received != 10 || kept != 6*stallTimeout {
			t.Errorf("%d bytes came in %v", received, kept)
		}
	})
}

func (s *testServer) dial(text string) *net.TCPConn {
	conn, err := net.DialTCP("tcp", nil, s.server.Listener.Addr().(*net.TCPAddr))
	hosttest.Must(s, err)
	s.Cleanup(func() { conn.Close() })
	hosttest.Must(s, conn.SetDeadline(time.Now().Add(30*time.Second)))
	_, err = io.WriteString(conn, text)
	hosttest.Must(s, err)
	return conn
}

func TestOversizedRequestsAreRefusedUnread(t *testing.T) {
	t.Parallel()
	s := newTestServer(t)
	for text, status := range map[string]int{
		head("POST /v1/datasets", maxBody+1):                                     http.StatusUnprocessableEntity,
		head("PUT /v1/inputs/"+sumOfNothing, 65*quantity.GiB):                    http.StatusUnprocessableEntity,
		"GET / HTTP/1.1\r\nX: " + strings.Repeat("x", int(maxHeader+8<<10)):      http.StatusRequestHeaderFieldsTooLarge,
		"POST /v1/plan HTTP/1.1\r\nHost: x\r\nContent-Length: 10\r\n\r\n{\"sour": http.StatusUnauthorized,
	} {
		response, err := http.ReadResponse(bufio.NewReader(s.dial(text)), nil)
		if err != nil || response.StatusCode != status {
			t.Errorf("%.40q: %v, %v", text, response, err)
		}
	}
}

func TestSlowClientsDoNotStallACampaign(t *testing.T) {
	t.Parallel()
	s := newTestServer(t)
	// A level this long fills any buffer within a few events.
	source := strings.Replace(naps("busy", "0.02", 30), "space: {", "space: {padding: ["+strings.Repeat("x", 60_000)+"], ", 1)
	s.start(source, func(status campaign.Status) bool { return status.Runs > 0 })
	for _, request := range []string{"GET /v1/events", "GET /v1/campaigns/busy/events", "GET /v1/campaigns/busy/runs?detail", backupRoute} {
		hosttest.Must(t, s.dial(head(request, 0)).SetReadBuffer(1))
	}
	s.dial(head("POST /v1/campaigns", 100) + "{")
	started := time.Now()
	var last campaign.Status
	hosttest.Must(t, s.Manager.Watch(t.Context(), "busy", func(status campaign.Status) error { last = status; return nil }))
	if !completed(last) || last.Runs != 30 || time.Since(started) > stallTimeout/2 {
		t.Errorf("it is %s with %d runs after %v", last.State, last.Runs, time.Since(started))
	}
	// The campaign's own stream would have ended with it, had its client not held it up.
	if _, metrics := s.ask(asReader, "GET /metrics", ""); strings.Contains(metrics, `route="GET /v1/campaigns/{name}/events"`) {
		t.Error("the client was not slow enough to block a write")
	}
}
