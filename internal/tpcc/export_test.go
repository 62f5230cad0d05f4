package tpcc

import (
	"context"
	"database/sql"
)

// Open lets the integration tests, which are outside the package because the testbed imports it, look at the tables.
func (d Database) Open(ctx context.Context) (*sql.DB, error) { return d.open(ctx) }

// Named is another database on the same server.
func (d Database) Named(name string) Database {
	other := Database{d.config.Clone()}
	other.config.DBName = name
	return other
}

// SendNewOrder runs one New-Order with chosen arguments.
func (d Database) SendNewOrder(ctx context.Context, protocol Protocol, arguments ...int) error {
	t, err := d.connectTerminal(ctx, nil, protocol)
	if err != nil {
		return err
	}
	defer t.close()
	_, _, err = t.transact(request{script: newScripts().newOrder[len(arguments)/3-1], arguments: arguments})
	return err
}
