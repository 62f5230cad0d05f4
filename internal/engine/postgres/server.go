package postgres

import (
	"context"
	"database/sql"
	"errors"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"harness/internal/engine"
	"harness/internal/quantity"
	"harness/internal/record"
)

type server struct {
	database, maintenance engine.Database
	// control is nil until the server has answered.
	control *sql.DB
	held    variables
	meter   meter
}

func (Engine) OnSocket(dataDir string) (engine.Server, error) {
	query := url.Values{"host": {dataDir}, "port": {strconv.Itoa(port)}}
	return newServer(url.URL{User: url.User(superuser), RawQuery: query.Encode()})
}

func (Engine) OnPort(address netip.AddrPort, account record.Account) (engine.Server, error) {
	return newServer(url.URL{User: url.UserPassword(account.User, account.Password), Host: address.String(), RawQuery: "sslmode=disable"})
}

// Denied goes by SQLSTATE class 28, which is an invalid authorisation.
func (Engine) Denied(err error) bool {
	reply, answered := errors.AsType[*pgconn.PgError](err)
	return answered && strings.HasPrefix(reply.Code, "28")
}

func newServer(address url.URL) (engine.Server, error) {
	named := func(name string) (engine.Database, error) {
		address.Scheme, address.Path = "postgres", "/"+name
		return ParseDSN(address.String())
	}
	database, err := named(engine.DatabaseName)
	maintenance, maintenanceErr := named(maintenanceDatabase)
	if err := errors.Join(err, maintenanceErr); err != nil {
		return nil, err
	}
	return &server{database: database, maintenance: maintenance}, nil
}

func (s *server) Close() {
	for _, db := range []*sql.DB{s.control, s.meter.db} {
		if db != nil {
			db.Close()
		}
	}
}

func (s *server) Database() engine.Database { return s.database }
func (s *server) Pool() quantity.Bytes      { return s.held.size(poolVariable) }

func (s *server) Verify(settings engine.Settings) error { return s.held.verify(settings) }

func (s *server) Release() engine.Release {
	version, _, _ := strings.Cut(s.held["server_version"].shown, " ")
	return engine.Release{Product: product, Version: version}
}

func (s *server) Variables() map[string]string {
	shown := make(map[string]string, len(s.held))
	for name, variable := range s.held {
		shown[name] = variable.shown
	}
	return shown
}

func (s *server) Ping(ctx context.Context) (err error) {
	if s.control != nil {
		return s.control.PingContext(ctx)
	}
	s.control, err = s.maintenance.Open(ctx)
	return err
}

func (s *server) Refresh(ctx context.Context) (err error) {
	if err := s.Ping(ctx); err != nil {
		return err
	}
	s.held, err = readVariables(ctx, s.control)
	return err
}

// Caching has no word of O_DIRECT, which this server offers only to its developers.
func (s *server) Caching(settings engine.Settings) engine.Caching {
	return engine.Caching{Intended: settings.Cache != engine.NoCache, Remedy: "bound that cache with a memory parameter"}
}

// mostSpareLog bounds the log segments that a snapshot keeps for reuse.
const mostSpareLog = 560 * quantity.MiB

// Seal leaves a checkpoint's worth of log segments to be reused, as a server has that has run for a while.
// A fresh one would write each segment twice, first with zeros, and stall at a write limit meanwhile.
func (s *server) Seal(ctx context.Context) error {
	wanted := min(s.held.logPerCheckpoint(), mostSpareLog)
	for range wanted / s.held.size("wal_segment_size") {
		var kept quantity.Bytes
		// A transaction that takes an id logs its commit, without which there would be nothing to switch from.
		err := s.control.QueryRowContext(ctx, "SELECT sum(size)::int8 FROM pg_ls_waldir() WHERE pg_current_xact_id() IS NOT NULL").Scan(&kept)
		if err != nil || kept >= wanted {
			return err
		}
		if _, err := s.control.ExecContext(ctx, "SELECT pg_switch_wal()"); err != nil {
			return err
		}
	}
	return nil
}
