package tpcc

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// The server's error numbers that the package acts on.
const (
	errRecordChanged   = 1020 // Snapshot isolation found a newer row.
	errNullValue       = 1048
	errUnknownDatabase = 1049
	errLockWaitTimeout = 1205
	errDeadlock        = 1213
	errProcedureExists = 1304
)

func isServerError(err error, numbers ...uint16) bool {
	reply, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, reply.Number)
}

// Database is where the tables are.
type Database struct{ config *mysql.Config }

// ParseDSN reads a data source name in go-sql-driver/mysql's form.
func ParseDSN(dsn string) (Database, error) {
	const example = "user:password@tcp(127.0.0.1:3306)/tpcc"
	config, err := mysql.ParseDSN(dsn)
	if err != nil {
		return Database{}, fmt.Errorf("%w; write it like %s", err, example)
	}
	if config.DBName == "" {
		return Database{}, errors.New("the DSN names no database; write it like " + example)
	}
	if config.Timeout == 0 {
		config.Timeout = 10 * time.Second
	}
	config.MultiStatements = true
	config.Logger = &mysql.NopLogger{}
	return Database{config}, nil
}

func (d Database) open(ctx context.Context) (*sql.DB, error) {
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

func (d Database) openOrCreate(ctx context.Context) (*sql.DB, error) {
	db, err := d.open(ctx)
	if !isServerError(err, errUnknownDatabase) {
		return db, err
	}
	server := Database{d.config.Clone()}
	server.config.DBName = ""
	if db, err = server.open(ctx); err != nil {
		return nil, err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, "CREATE DATABASE `"+strings.ReplaceAll(d.config.DBName, "`", "``")+"`"); err != nil {
		return nil, fmt.Errorf("cannot create database %s: %w", d.config.DBName, err)
	}
	return d.open(ctx)
}

// QueryPairs reads a query of two text columns into a map.
func QueryPairs(ctx context.Context, db *sql.DB, query string) (map[string]string, error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	pairs := map[string]string{}
	for rows.Next() {
		var key string
		var value sql.NullString
		if err := rows.Scan(&key, &value); err != nil {
			return nil, err
		}
		pairs[key] = value.String
	}
	return pairs, rows.Err()
}
