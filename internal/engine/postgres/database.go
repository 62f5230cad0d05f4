package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"harness/internal/engine"
)

// The SQLSTATE codes that a database acts on.
const (
	stateNotNullViolation     = "23502"
	stateUniqueViolation      = "23505"
	stateUnknownDatabase      = "3D000"
	stateSerializationFailure = "40001"
	stateDeadlock             = "40P01"
	stateDuplicateFunction    = "42723"
	stateDuplicateDatabase    = "42P04"
	stateLockNotAvailable     = "55P03"
)

// serverReply is empty for an error that did not come from the server.
func serverReply(err error) *pgconn.PgError {
	if reply, ok := errors.AsType[*pgconn.PgError](err); ok {
		return reply
	}
	return &pgconn.PgError{}
}

type database struct{ config *pgx.ConnConfig }

// urlPattern finds the hosts, the port, the database and the query. net/url
// refuses two forms that libpq takes: a list of hosts, and an escaped path as a host.
var urlPattern = regexp.MustCompile(`^postgres(?:ql)?://(?:[^/]*@)?([^/?]*?)(:\d+)?/([^?]+)(?:\?(.*))?$`)

// ParseDSN reads a postgres:// or postgresql:// URL. The URL alone says which
// server and database are used, and with which settings. The PG* variables and
// ~/.pgpass supply only a missing user, password or TLS option.
func ParseDSN(dsn string) (engine.Database, error) {
	const advice = "write it like postgres://user:password@127.0.0.1:5432/tpcc or postgres://user@/tpcc?host=/run/postgresql"
	parts := urlPattern.FindStringSubmatch(dsn)
	if parts == nil {
		return nil, errors.New("the DSN is not a URL that names a database; " + advice)
	}
	hosts, port, query := parts[1], parts[2], parts[4]
	given, _ := url.ParseQuery(strings.ReplaceAll(query, ";", "%3B")) // pgx reports a malformed query.
	if hosts == "" && given.Get("host") == "" {
		return nil, errors.New("the DSN names no host; " + advice)
	}
	// A list of hosts implies a list of ports.
	if port == "" && !given.Has("port") && !strings.Contains(hosts, ",") {
		dsn = strings.TrimSuffix(strings.TrimSuffix(dsn, query), "?") + strings.TrimSuffix("?port=5432&"+query, "&")
	}
	config, err := pgx.ParseConfig(dsn)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, advice)
	}
	maps.DeleteFunc(config.RuntimeParams, func(name, _ string) bool { return !given.Has(name) })
	if !given.Has("target_session_attrs") {
		config.ValidateConnect = nil
	}
	if !given.Has("connect_timeout") {
		// Only the dial is timed, because a server under tight limits may take long to start a session.
		config.ConnectTimeout, config.DialFunc = 0, (&net.Dialer{Timeout: 10 * time.Second}).DialContext
	}
	return database{config}, nil
}

func (Engine) Syntax() engine.Syntax { return engine.Syntax{Dialect: "postgres", DollarQuotes: true} }

func (database) Syntax() engine.Syntax { return Engine{}.Syntax() }

func (database) Classify(err error) engine.ErrorKind {
	switch reply := serverReply(err); reply.Code {
	case stateDeadlock, stateSerializationFailure, stateLockNotAvailable:
		return engine.Conflict
	case stateNotNullViolation:
		return engine.NullValue
	case stateDuplicateFunction, stateDuplicateDatabase:
		return engine.Exists
	case stateUniqueViolation:
		// Two clients that create an object at the same moment collide in the catalog's index.
		if reply.SchemaName == "pg_catalog" {
			return engine.Exists
		}
	}
	return engine.Other
}

func (d database) Open(ctx context.Context) (*sql.DB, error) {
	db := stdlib.OpenDB(*d.config)
	if err := db.PingContext(ctx); err != nil {
		db.Close()
		return nil, fmt.Errorf("cannot use database %s at %s: %w", d.config.Database, d.address(), oneAttempt(err))
	}
	return db, nil
}

func (d database) address() string {
	_, address := pgconn.NetworkAddress(d.config.Host, d.config.Port)
	return address
}

// joinedError is what errors.Join returns.
type joinedError interface {
	error
	Unwrap() []error
}

// oneAttempt shortens a failure to connect, which has a line for each address,
// with and without TLS. It keeps the server's own refusal, or else the last line.
func oneAttempt(err error) error {
	if reply := serverReply(err); reply.Code != "" {
		return reply
	}
	if joined, ok := errors.AsType[joinedError](err); ok {
		attempts := joined.Unwrap()
		return attempts[len(attempts)-1]
	}
	return err
}

// Create tries the database first, since a user who may use it may still lack the right to create it.
func (d database) Create(ctx context.Context) error {
	db, err := d.Open(ctx)
	if err == nil {
		return db.Close()
	}
	if serverReply(err).Code != stateUnknownDatabase {
		return err
	}
	// A session needs some database, and every cluster starts with this one.
	maintenance := database{d.config.Copy()}
	maintenance.config.Database = "postgres"
	if db, err = maintenance.Open(ctx); err == nil {
		defer db.Close()
		_, err = db.ExecContext(ctx, "CREATE DATABASE "+pgx.Identifier{d.config.Database}.Sanitize())
	}
	if err != nil && d.Classify(err) != engine.Exists {
		return fmt.Errorf("cannot create database %s: %w", d.config.Database, err)
	}
	return nil
}

func (database) BulkLoad(ctx context.Context, db *sql.DB, table string, rows io.Reader) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Raw(func(raw any) error {
		session := raw.(*stdlib.Conn).Conn().PgConn()
		if _, err := session.CopyFrom(ctx, rows, "COPY "+table+" FROM STDIN"); err != nil {
			return err
		}
		// A session reports its inserts seconds late. If that came after a
		// VACUUM, autovacuum would take the rows for new and vacuum them again.
		return session.Exec(ctx, "SELECT pg_stat_force_next_flush()").Close()
	})
}

// Analyze also sets the hint bits, for which the first run's reads would dirty every page.
func (d database) Analyze(ctx context.Context) error {
	db, err := d.Open(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	// A session reports its inserts as it ends. If that came after the VACUUM, autovacuum would take the rows for new.
	// On a server that is not private, another client may never leave.
	deadline := time.Now().Add(10 * time.Second)
	err = engine.Await(ctx, func() (alone bool, _ error) {
		err := db.QueryRowContext(ctx, `SELECT count(*) = 1 FROM pg_stat_activity
			WHERE datname = current_database() AND backend_type = 'client backend'`).Scan(&alone)
		return alone || time.Now().After(deadline), err
	})
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "VACUUM (FREEZE, ANALYZE)")
	return err
}
