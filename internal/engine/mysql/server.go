package mysql

import (
	"context"
	"database/sql"
	"errors"
	"net/netip"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"

	"harness/internal/engine"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/steady"
)

type server struct {
	database engine.Database
	control  *sql.DB
	held     variables
}

func (Engine) OnSocket(dataDir string) (engine.Server, error) {
	config := mysql.NewConfig()
	config.User, config.Net, config.Addr = "root", "unix", filepath.Join(dataDir, socketName)
	return newServer(config)
}

func (Engine) OnPort(address netip.AddrPort, account record.Account) (engine.Server, error) {
	config := mysql.NewConfig()
	config.User, config.Passwd, config.Net, config.Addr = account.User, account.Password, "tcp", address.String()
	return newServer(config)
}

func (Engine) Denied(err error) bool {
	_, answered := errors.AsType[*mysql.MySQLError](err)
	return answered
}

func newServer(config *mysql.Config) (engine.Server, error) {
	config.Logger, config.InterpolateParams = &mysql.NopLogger{}, true
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	config.DBName, config.InterpolateParams = engine.DatabaseName, false
	database, err := ParseDSN(config.FormatDSN())
	if err != nil {
		return nil, err
	}
	return &server{database: database, control: sql.OpenDB(connector)}, nil
}

func (s *server) Close()                       { s.control.Close() }
func (s *server) Database() engine.Database    { return s.database }
func (s *server) Variables() map[string]string { return s.held }
func (s *server) Release() engine.Release      { return release(s.held["version"], s.held["version"]) }
func (s *server) Pool() quantity.Bytes         { return s.held.pool() }

func (s *server) Verify(settings engine.Settings) error { return s.held.verify(settings) }

func (s *server) Ping(ctx context.Context) error { return s.control.PingContext(ctx) }

func (s *server) Refresh(ctx context.Context) (err error) {
	s.held, err = s.show(ctx, "SHOW GLOBAL VARIABLES")
	return err
}

func (s *server) show(ctx context.Context, query string) (map[string]string, error) {
	pairs, err := engine.QueryPairs(ctx, s.control, query)
	if err != nil {
		return nil, err
	}
	shown := make(map[string]string, len(pairs))
	for name, value := range pairs {
		shown[strings.ToLower(name)] = value
	}
	return shown, nil
}

func (s *server) Caching(settings engine.Settings) engine.Caching {
	caching := engine.Caching{Intended: settings.Cache == engine.SizedCache, Remedy: "keep O_DIRECT on"}
	if !s.held.directIO() {
		caching.Unguarded = "the server ran without O_DIRECT"
	}
	return caching
}

// Seal asks for a slow shutdown, which leaves no purge or recovery.
func (s *server) Seal(ctx context.Context) error {
	_, err := s.control.ExecContext(ctx, "SET GLOBAL innodb_fast_shutdown = 0")
	return err
}

func (s *server) Counters(ctx context.Context) (engine.Counters, error) {
	status, err := s.show(ctx, `SHOW GLOBAL STATUS LIKE 'Innodb\_%'`)
	count := func(name string) int64 {
		n, _ := strconv.ParseInt(status["innodb_"+name], 10, 64) // Each product lacks the other's names.
		return n
	}
	size := func(name string) quantity.Bytes { return quantity.Bytes(count(name)) }
	return engine.Counters{
		Read: size("data_read"), Written: size("pages_written") * size("page_size"), PageSize: size("page_size"),
		PageRequests: count("buffer_pool_read_requests"), PageMisses: count("buffer_pool_reads"),
		Cached: size("buffer_pool_bytes_data"),
		Logged: size("lsn_current") + size("redo_log_current_lsn"),
		Debt: steady.Debt{
			Dirty: size("buffer_pool_bytes_dirty"),
			Age:   size("checkpoint_age") + size("redo_log_current_lsn") - size("redo_log_checkpoint_lsn"),
			// MySQL stalls writers at about three quarters of its redo capacity.
			MaxAge: size("checkpoint_max_age") + size("redo_log_capacity_resized")*3/4,
		},
	}, err
}
