package daemon

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/spf13/pflag"
	"golang.org/x/net/netutil"

	"harness/internal/api"
)

// maxConnections keeps clients from using up the file descriptors that a trial needs.
const maxConnections = 256

// TCPOptions is the flags of the TCP port, which is closed unless Listen is set.
type TCPOptions struct {
	Listen                   string
	TokenFile, ReadTokenFile string
	CertFile, KeyFile        string
}

func (o *TCPOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Listen, "listen", "", "also serve the API and the live page on this TCP address, such as 127.0.0.1:7433")
	flags.StringVar(&o.TokenFile, "token-file", "", "a file with the token that may do everything over TCP, or set "+api.TokenVariable+" to the token")
	flags.StringVar(&o.ReadTokenFile, "read-token-file", "", "a file with the token that may only look, or set "+api.ReadTokenVariable+" to the token")
	flags.StringVar(&o.CertFile, "tls-cert", "", "a PEM certificate for --listen, which needs one beyond loopback")
	flags.StringVar(&o.KeyFile, "tls-key", "", "the PEM key of that certificate")
}

// A port is an open TCP listener, with what it asks of clients.
type port struct {
	net.Listener
	url    string
	tokens api.Tokens
}

// open returns a port with no listener if none was asked for.
func (o TCPOptions) open() (p port, err error) {
	if o.Listen == "" {
		if o != (TCPOptions{}) {
			err = errors.New("tokens and certificates are for the TCP port; add --listen 127.0.0.1:7433")
		}
		return p, err
	}
	if p.tokens, err = o.tokens(); err != nil {
		return p, err
	}
	address, err := net.ResolveTCPAddr("tcp", o.Listen)
	if err != nil {
		return p, fmt.Errorf("--listen: %w; write it like 127.0.0.1:7433", err)
	}
	secure, err := o.tls()
	if err != nil {
		return p, err
	}
	if secure == nil && !address.IP.IsLoopback() {
		return p, fmt.Errorf("%s can be reached from other machines, and tokens would travel in the clear; add --tls-cert and --tls-key, or listen on 127.0.0.1", o.Listen)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return p, fmt.Errorf("%w; choose another --listen", err)
	}
	p.Listener, p.url = netutil.LimitListener(listener, maxConnections), "http://"+listener.Addr().String()
	if secure != nil {
		p.Listener, p.url = tls.NewListener(p.Listener, secure), "https://"+listener.Addr().String()
	}
	return p, nil
}

func (o TCPOptions) tokens() (tokens api.Tokens, err error) {
	if tokens.Full, err = api.LoadToken(o.TokenFile, api.TokenVariable); err != nil {
		return tokens, err
	}
	if tokens.ReadOnly, err = api.LoadToken(o.ReadTokenFile, api.ReadTokenVariable); err != nil {
		return tokens, err
	}
	switch {
	case tokens == api.Tokens{}:
		err = fmt.Errorf("--listen needs a token; give --read-token-file or --token-file, or set %s or %s", api.ReadTokenVariable, api.TokenVariable)
	case tokens.Full == tokens.ReadOnly:
		err = errors.New("the read-only token is the same as the full one; give viewers another")
	default:
		err = requirePrivate(o.TokenFile)
	}
	return tokens, err
}

// requirePrivate is for a file, if there is one, whose contents are as good as root.
func requirePrivate(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o006 != 0 {
		return fmt.Errorf("%s is open to every user, workloads too, and its token runs programs as root; run `chmod o-rw` on it", path)
	}
	return nil
}

// tls is nil without a certificate.
func (o TCPOptions) tls() (*tls.Config, error) {
	switch {
	case o.CertFile == "" && o.KeyFile == "":
		return nil, nil
	case o.CertFile == "" || o.KeyFile == "":
		return nil, errors.New("TLS needs both --tls-cert and --tls-key")
	}
	certificate, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot use the certificate %s with the key %s: %w", o.CertFile, o.KeyFile, err)
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}, nil
}
