package engine

import (
	"context"
	"database/sql"
	"io"
)

// Dialect names a flavour of SQL. A workload keeps a folder of .sql files under each name.
type Dialect string

// Database is one database on a running server, as a workload uses it. It holds no connection itself.
type Database interface {
	Syntax() Syntax
	// Open returns a pool that has answered. One call of its Exec may hold several statements.
	Open(ctx context.Context) (*sql.DB, error)
	// Create makes the database unless it exists.
	Create(ctx context.Context) error
	// Dial opens a connection for a driver.
	Dial(ctx context.Context) (Conn, error)
	// BulkLoad fills an empty table from lines of tab-separated fields, with \N for NULL.
	// A server may skip a bad row with only a warning, so the caller must count them.
	BulkLoad(ctx context.Context, db *sql.DB, table string, rows io.Reader) error
	// Analyze readies tables that a user's statements have filled: it gathers the planner's statistics, and does
	// the upkeep that a first run would otherwise pay for. It refuses a table that the buffer pool does not hold.
	Analyze(ctx context.Context) error
	// Classify says what an error from the server means.
	Classify(err error) ErrorKind
}

// Conn is one connection, without database/sql's pool and locks, which cost CPU and would resend a transaction unseen.
type Conn interface {
	// Exec sends statements in one round trip, and discards their rows. It takes no
	// context, because cancelling would leave a transaction on the server, to commit uncounted.
	Exec(statements string) error
	// Prepare takes one statement, with its dialect's placeholders.
	Prepare(statement string) (Statement, error)
	// Copy sends a COPY FROM STDIN statement, and its rows.
	Copy(statement string, rows io.Reader) error
	// Abort drops the connection under a running Exec, from another goroutine.
	Abort()
	Close()
}

// ErrorKind is what a workload can do about an error.
type ErrorKind int

// The kinds.
const (
	// Other errors end a run.
	Other ErrorKind = iota
	// Conflict is a deadlock, a lock timeout or a failure to serialise. The transaction may be tried again.
	Conflict
	// NullValue is a NULL given to a column that takes none.
	NullValue
	// Exists is an object that another client has just created.
	Exists
)

// QueryPairs reads a query of two text columns into a map. A NULL value becomes an empty string.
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
