package tpcc

import (
	"context"

	"harness/internal/engine"
)

// Call is one transaction with chosen arguments. It serves the integration
// tests, which are outside the package because the testbed imports it.
type Call struct {
	Kind      Kind
	ByName    bool
	Arguments []int
}

func (c Call) request() request {
	r := request{shape: shape{Kind: c.Kind}, arguments: c.Arguments}
	switch {
	case c.Kind == NewOrder:
		r.Lines = len(c.Arguments)/3 - 1
	case c.ByName:
		r.Lookup = byName
	case c.Kind == Payment || c.Kind == OrderStatus:
		r.Lookup = byNumber
	}
	return r
}

// Messages returns what a new connection would send: its set-up, and then the transaction.
func (c Call) Messages(ctx context.Context, database engine.Database, protocol Protocol) (setUp []string, transaction string, _ error) {
	if err := Prepare(ctx, database, Options{Warehouses: 1, Protocol: protocol}); err != nil {
		return nil, "", err
	}
	dialect, err := loadDialect(database.Syntax().Dialect)
	if err != nil {
		return nil, "", err
	}
	m, err := dialect.messages(protocol)
	if err != nil {
		return nil, "", err
	}
	return m.setUp, string(m.transactions[c.request().shape].render(nil, c.Arguments)), nil
}
