package mysql

import (
	"bufio"
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"harness/internal/engine"
)

// The server's error numbers that a database acts on.
const (
	errRecordChanged   = 1020 // Snapshot isolation found a newer row.
	errNullValue       = 1048
	errUnknownDatabase = 1049
	errLockWaitTimeout = 1205
	errDeadlock        = 1213
	errNotPreparable   = 1295
	errProcedureExists = 1304
)

// errorNumber is 0 for an error that did not come from the server.
func errorNumber(err error) uint16 {
	if reply, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return reply.Number
	}
	return 0
}

type database struct{ config *mysql.Config }

// ParseDSN reads a data source name in go-sql-driver/mysql's form.
func ParseDSN(dsn string) (engine.Database, error) {
	const example = "user:password@tcp(127.0.0.1:3306)/tpcc"
	config, err := mysql.ParseDSN(dsn)
	if err != nil {
		return nil, fmt.Errorf("%w; write it like %s", err, example)
	}
	if config.DBName == "" {
		return nil, errors.New("the DSN names no database; write it like " + example)
	}
	if config.Timeout == 0 {
		config.Timeout = 10 * time.Second
	}
	config.MultiStatements = true
	config.Logger = &mysql.NopLogger{}
	return database{config}, nil
}

func (Engine) Syntax() engine.Syntax {
	return engine.Syntax{Dialect: "mysql", BackslashEscapes: true, HashComments: true, Delimiters: true, Backticks: true, SchemasAreDatabases: true}
}

func (database) Syntax() engine.Syntax { return Engine{}.Syntax() }

func (database) Classify(err error) engine.ErrorKind {
	switch errorNumber(err) {
	case errDeadlock, errLockWaitTimeout, errRecordChanged:
		return engine.Conflict
	case errNullValue:
		return engine.NullValue
	case errProcedureExists:
		return engine.Exists
	default:
		return engine.Other
	}
}

func (d database) Open(ctx context.Context) (*sql.DB, error) {
	connector, err := mysql.NewConnector(d.config)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	if err := db.PingContext(ctx); err != nil {
		db.Close()
		return nil, fmt.Errorf("cannot use database %s at %s: %w", d.config.DBName, d.config.Addr, err)
	}
	return db, nil
}

// Create tries the database first, since a user who may use it may still lack the right to create it.
func (d database) Create(ctx context.Context) error {
	db, err := d.Open(ctx)
	if err == nil {
		return db.Close()
	}
	if errorNumber(err) != errUnknownDatabase {
		return err
	}
	unnamed := database{d.config.Clone()}
	unnamed.config.DBName = ""
	if db, err = unnamed.Open(ctx); err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, "CREATE DATABASE IF NOT EXISTS "+quoteName(d.config.DBName)); err != nil {
		return fmt.Errorf("cannot create database %s: %w", d.config.DBName, err)
	}
	return nil
}

func (database) BulkLoad(ctx context.Context, db *sql.DB, table string, rows io.Reader) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	// Streaming turns the session's checks off, so the connection is dropped and not returned to the pool.
	defer func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }()
	var streams bool
	if err := conn.QueryRowContext(ctx, "SELECT @@local_infile").Scan(&streams); err != nil {
		return err
	}
	if streams {
		return streamRows(ctx, conn, table, rows)
	}
	return insertRows(ctx, conn, table, rows)
}

func streamRows(ctx context.Context, conn *sql.Conn, table string, rows io.Reader) error {
	handler := rand.Text()
	mysql.RegisterReaderHandler(handler, func() io.Reader { return rows })
	defer mysql.DeregisterReaderHandler(handler)
	// With both checks off, MariaDB builds an empty table in bulk, without undo records.
	if _, err := conn.ExecContext(ctx, "SET unique_checks = 0, foreign_key_checks = 0, sql_mode = ''"); err != nil {
		return err
	}
	_, err := conn.ExecContext(ctx, "LOAD DATA LOCAL INFILE 'Reader::"+handler+"' INTO TABLE "+table+" CHARACTER SET latin1")
	return err
}

// insertRows serves a server with local_infile off, which is MySQL's default.
func insertRows(ctx context.Context, conn *sql.Conn, table string, rows io.Reader) error {
	const statementBytes = 512 << 10
	quote := strings.NewReplacer("'", "''", "\t", "','")
	lines := bufio.NewScanner(rows)
	for {
		var values strings.Builder
		for values.Len() < statementBytes && lines.Scan() {
			row := ",('" + quote.Replace(lines.Text()) + "')"
			values.WriteString(strings.ReplaceAll(row, `'\N'`, "NULL"))
		}
		if values.Len() == 0 {
			return lines.Err()
		}
		if _, err := conn.ExecContext(ctx, "INSERT INTO "+table+" VALUES "+values.String()[1:]); err != nil {
			return err
		}
	}
}

func (d database) Analyze(ctx context.Context) error {
	db, err := d.Open(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	engines, err := engine.QueryPairs(ctx, db, `SELECT table_name, engine FROM information_schema.tables
		WHERE table_schema = DATABASE() AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')`)
	if err != nil {
		return err
	}
	for _, table := range slices.Sorted(maps.Keys(engines)) {
		if !strings.EqualFold(engines[table], "InnoDB") {
			return fmt.Errorf("table %s uses %s, which neither buffer_pool nor an IO limit would hold; make it with ENGINE=InnoDB", table, engines[table])
		}
		if _, err := db.ExecContext(ctx, "ANALYZE TABLE "+quoteName(table)); err != nil {
			return err
		}
	}
	return nil
}

func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
