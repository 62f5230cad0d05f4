package tpcc

import (
	"context"
	"fmt"
	"slices"

	"harness/internal/engine"
)

// Protocol is how a transaction reaches the server. Either way it takes one round trip.
type Protocol string

const (
	// Procedures calls stored procedures, which the server parses once a connection.
	Procedures Protocol = "procedures"
	// Batches sends plain statements, and needs no right to create routines.
	Batches Protocol = "batches"
)

// ParseProtocol reads a protocol's name.
func ParseProtocol(name string) (Protocol, error) {
	if p := Protocol(name); p == Procedures || p == Batches {
		return p, nil
	}
	return "", fmt.Errorf("%q is not a protocol; use %s or %s", name, Procedures, Batches)
}

// messages is all that a terminal sends, in one dialect and protocol.
type messages struct {
	// setUp is sent once, on a new connection.
	setUp        []string
	transactions map[shape]message
	// rollback follows a failed transaction. It is empty if the server needs none.
	rollback string
}

func (d dialect) messages(protocol Protocol) (*messages, error) {
	scripts, err := d.scripts()
	if err != nil {
		return nil, err
	}
	session, err := d.text("session", nil)
	if err != nil {
		return nil, err
	}
	m := &messages{setUp: []string{session}, transactions: map[shape]message{}}
	if m.rollback, err = d.text("rollback", nil); err != nil {
		return nil, err
	}
	send := "call procedure"
	if protocol == Batches {
		send = "send batch"
	}
	for _, s := range scripts {
		text, err := d.text(send, s)
		if err != nil {
			return nil, err
		}
		m.transactions[s.shape] = newMessage(text, s.Parameters)
		if protocol != Batches {
			continue
		}
		prepare, err := d.text("prepare batch", s)
		if err != nil {
			return nil, err
		}
		// Several shapes may share their SQL.
		if !slices.Contains(m.setUp, prepare) {
			m.setUp = append(m.setUp, prepare)
		}
	}
	return m, nil
}

// installProcedures creates those that the database lacks.
func installProcedures(ctx context.Context, database engine.Database, db pool) error {
	scripts, err := db.scripts()
	if err != nil {
		return err
	}
	installed, err := db.pairs(ctx, "procedures")
	if err != nil {
		return err
	}
	for _, s := range scripts {
		name, err := db.text("name", s)
		if err != nil {
			return err
		}
		if _, exists := installed[name]; exists {
			continue
		}
		create, err := db.text("create procedure", s)
		if err != nil {
			return err
		}
		if _, err := db.ExecContext(ctx, create); err != nil && database.Classify(err) != engine.Exists {
			return fmt.Errorf("cannot create stored procedures: %w; grant the right to create routines, or use the %s protocol", err, Batches)
		}
		installed[name] = ""
	}
	return nil
}
