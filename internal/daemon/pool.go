package daemon

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"

	"harness/internal/api"
	"harness/internal/campaign"
	"harness/internal/experiment"
	"harness/internal/fleet"
	"harness/internal/fleet/broker"
	"harness/internal/store"
	"harness/internal/testbed"
)

// brokerFolder holds the built-in broker's queues, in the data directory.
const brokerFolder = "broker"

// PoolOptions is the flags of a coordinator or a worker. One machine needs none of them.
type PoolOptions struct {
	join, name        string
	secretFile        string
	address           fleet.Address
	listen, cert, key string
	lease             time.Duration
}

// AddFlags binds the options.
func (o *PoolOptions) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.join, "join", "", "be a worker of this `POOL`, with no store or socket of its own")
	flags.StringVar(&o.name, "worker-name", "", "the `NAME` that a worker's runs carry (default: the host's name)")
	flags.StringVar(&o.secretFile, "pool-secret-file", "", "a `FILE` with the secret that a coordinator and its workers share")
	flags.StringVar(&o.address.URL, "broker", "", "the `URL` of a coordinator's broker or of your own NATS server, or set HARNESS_BROKER")
	flags.StringVar(&o.address.CA, "broker-ca", "", "the certificate `FILE` that vouches for the broker (default: the system's)")
	flags.StringVar(&o.address.Credentials, "broker-creds", "", "a NATS credentials `FILE`, for your own server")
	flags.StringVar(&o.listen, "broker-listen", "", "coordinate pools through a built-in broker on this `ADDRESS`, such as 0.0.0.0:4222")
	flags.StringVar(&o.cert, "broker-cert", "", "the built-in broker's certificate `FILE`, needed beyond loopback")
	flags.StringVar(&o.key, "broker-key", "", "the `FILE` of that certificate's key")
	flags.DurationVar(&o.lease, "lease", 30*time.Second, "how long a coordinator waits on a silent worker before its trial goes to another")
}

// Joins says whether the daemon is to be a worker.
func (o PoolOptions) Joins() bool { return o.join != "" }

// resolve checks the flags against each other, and reads the secret if there is a broker.
func (o PoolOptions) resolve() (address fleet.Address, err error) {
	address = o.address
	if o.listen == "" {
		address.URL = cmp.Or(address.URL, os.Getenv("HARNESS_BROKER"))
	}
	switch {
	case o.listen != "" && (o.Joins() || address.URL != ""):
		return address, errors.New("--broker-listen starts a coordinator's own broker; leave out --join and --broker")
	case o.listen == "" && o.cert+o.key != "":
		return address, errors.New("--broker-cert and --broker-key are for --broker-listen; a worker trusts the broker by --broker-ca")
	case o.name != "" && !o.Joins():
		return address, errors.New("--worker-name is for a worker; add --join POOL")
	case o.lease < fleet.MinLease:
		return address, fmt.Errorf("--lease %v is below the minimum of %v", o.lease, fleet.MinLease)
	case o.listen == "" && address.URL == "":
		if o.Joins() || o.secretFile != "" {
			err = errors.New("a pool needs a broker; give a coordinator --broker-listen, and a worker --broker")
		}
		return address, err
	case o.secretFile == "":
		return address, errors.New("whoever can send a worker a trial can run programs on it, so a pool needs --pool-secret-file")
	}
	secret, err := api.LoadToken(o.secretFile, "")
	if err != nil {
		return address, err
	}
	address.Secret = fleet.Secret(secret)
	return address, requirePrivate(o.secretFile)
}

// runWorker serves a pool until the context ends.
func runWorker(ctx context.Context, options Options, log *slog.Logger) error {
	o := options.Pool
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	address, err := o.resolve()
	if err := cmp.Or(err, experiment.CheckPool(o.join), experiment.CheckName(cmp.Or(o.name, host))); err != nil {
		return err
	}
	lock, err := claimDirectory(options.DataDir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := requireNoCampaigns(options.DataDir); err != nil {
		return err
	}
	machine, err := testbed.OpenMachine(options.DataDir, options.User)
	if err != nil {
		return err
	}
	if err := fleet.Work(ctx, address, o.join, cmp.Or(o.name, host), machine, log); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// requireNoCampaigns spares the inputs of stored campaigns, which a worker would delete with its own.
// The empty store that it leaves marks the directory as a harnessd's.
func requireNoCampaigns(dir string) error {
	s, err := store.Open(filepath.Join(dir, StoreFile))
	if err != nil {
		return err
	}
	defer s.Close()
	campaigns, err := s.Campaigns()
	if len(campaigns) > 0 {
		return fmt.Errorf("%s holds campaigns of its own; give the worker another --data-dir", dir)
	}
	return err
}

// coordinate gives the manager its pools, if the flags name a broker. Stop must come after the manager's Run.
func coordinate(ctx context.Context, options Options, m *campaign.Manager, log *slog.Logger) (stop func(), err error) {
	o, stopBroker := options.Pool, func() {}
	address, err := o.resolve()
	if err != nil || address.Secret == nil {
		return stopBroker, err
	}
	if o.listen != "" {
		settings, err := o.brokerOptions()
		if err != nil {
			return nil, err
		}
		settings.Dir, settings.Token = filepath.Join(options.DataDir, brokerFolder), address.Secret.Token()
		server, err := broker.Start(settings, log)
		if err != nil {
			return nil, err
		}
		log.Info("listening", "broker", server.URL())
		address.InProcess, stopBroker = server, server.Stop
	}
	leave, err := m.Coordinate(ctx, address, o.lease)
	if err != nil {
		stopBroker()
		return nil, err
	}
	return func() { leave(); stopBroker() }, nil
}

func (o PoolOptions) brokerOptions() (settings broker.Options, err error) {
	listen, err := net.ResolveTCPAddr("tcp", o.listen)
	if err != nil || listen.Port == 0 {
		return settings, fmt.Errorf("--broker-listen %s is not an address with a port; write it like 0.0.0.0:4222", o.listen)
	}
	ip := cmp.Or(listen.AddrPort().Addr().Unmap(), netip.IPv4Unspecified())
	settings.Address = netip.AddrPortFrom(ip, listen.AddrPort().Port())
	if o.cert+o.key == "" {
		return settings, nil
	}
	certificate, err := tls.LoadX509KeyPair(o.cert, o.key)
	if err != nil {
		return settings, fmt.Errorf("cannot read --broker-cert and --broker-key: %w", err)
	}
	settings.Certificate = &certificate
	return settings, nil
}
