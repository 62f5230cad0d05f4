package api

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"
	"time"
)

// DefaultSocket is where both programs meet unless told otherwise.
const DefaultSocket = "/run/harness/harness.sock"

// ErrNoDaemon says that nothing listens on the socket.
var ErrNoDaemon = errors.New("no daemon is listening")

// Address says where a daemon is: at a socket, or at a URL.
type Address struct {
	Socket, URL string
	// TokenFile holds the token for a URL. Without one, TokenVariable does.
	TokenFile string
	// CAFile holds the certificates to trust, in place of the system's.
	CAFile string
}

func (a Address) String() string { return a.Socket + a.URL }

// A link is the way to a daemon.
type link struct {
	base      string
	token     Token
	transport *http.Transport
}

const dialTimeout = 10 * time.Second

func (a Address) link() (link, error) {
	dialer := &net.Dialer{Timeout: dialTimeout}
	transport := &http.Transport{DialContext: dialer.DialContext, TLSHandshakeTimeout: dialTimeout, ExpectContinueTimeout: dialTimeout, DisableKeepAlives: true}
	if a.URL == "" {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return dialer.DialContext(ctx, "unix", a.Socket)
		}
		return link{base: "http://harnessd", transport: transport}, nil
	}
	if err := a.checkURL(); err != nil {
		return link{}, err
	}
	token, err := LoadToken(a.TokenFile, TokenVariable)
	if err != nil {
		return link{}, err
	} else if token == "" {
		return link{}, fmt.Errorf("%s needs a token; name its file with --token-file, or set %s", a.URL, TokenVariable)
	}
	if a.CAFile != "" {
		certificates, err := os.ReadFile(a.CAFile)
		if err != nil {
			return link{}, fmt.Errorf("--tls-ca: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates) {
			return link{}, fmt.Errorf("--tls-ca: %s holds no certificate in PEM form", a.CAFile)
		}
	}
	return link{strings.TrimSuffix(a.URL, "/"), token, transport}, nil
}

func (a Address) checkURL() error {
	u, err := url.Parse(a.URL)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.ContainsAny(a.URL, "@?#"):
		// The text is not repeated, in case it holds a token.
		return errors.New("write the daemon's URL like https://host:7433, and give the token with --token-file or " + TokenVariable)
	case a.Socket != "":
		return fmt.Errorf("both the socket %s and the URL %s are named; choose one with --socket or --url", a.Socket, a.URL)
	case u.Scheme == "http" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback():
		return fmt.Errorf("%s would carry the token in the clear; use https, or an SSH tunnel to 127.0.0.1", a.URL)
	}
	return nil
}

// explain says why a daemon could not be reached, or returns nil if it was.
func (a Address) explain(err error) error {
	failed, _ := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, plain := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case untrusted:
		return fmt.Errorf("cannot trust %s: %w; name its certificate, or that of its authority, with --tls-ca", a, err)
	case plain:
		return fmt.Errorf("%s does not speak TLS; use http, or give harnessd --tls-cert and --tls-key", a)
	case a.URL != "" && failed != nil && failed.Op == "dial":
		return fmt.Errorf("cannot reach %s: %w; was harnessd started with --listen?", a, failed.Err)
	case a.URL != "":
		return nil
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED):
		return fmt.Errorf("%w on %s; start `sudo harnessd`, or name its socket with --socket or HARNESS_SOCKET", ErrNoDaemon, a)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("no permission to use %s; use sudo, or join the group given to harnessd --socket-group", a)
	}
	return nil
}
