package tpcc

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"
)

// maxAttempts bounds how often a transaction that lost a conflict is sent.
const maxAttempts = 50

// outcome is how a transaction ended.
type outcome int

const (
	committed outcome = iota
	// rolledBack is a New-Order with an unused item.
	rolledBack
	// abandoned lost a conflict maxAttempts times.
	abandoned
)

// A terminal sends one connection's transactions. It holds the driver's
// connection itself, since database/sql's pool and locks cost CPU and would
// silently resend a transaction on a new connection.
type terminal struct {
	conn     driver.ExecerContext
	socket   net.Conn
	inputs   *inputs
	protocol Protocol
	text     []byte
	// waiting is set while the server has a transaction of this terminal's.
	waiting atomic.Bool
}

func (d Database) connectTerminal(ctx context.Context, in *inputs, protocol Protocol) (*terminal, error) {
	t := &terminal{inputs: in, protocol: protocol}
	config := d.config.Clone()
	config.DialFunc = func(ctx context.Context, network, address string) (_ net.Conn, err error) {
		t.socket, err = new(net.Dialer).DialContext(ctx, network, address)
		return t.socket, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	t.conn = conn.(driver.ExecerContext)
	if _, err := t.conn.ExecContext(ctx, strictMode, nil); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *terminal) close() { t.conn.(driver.Conn).Close() }

// send takes no context, because cancelling one would leave the transaction
// running on the server, to commit uncounted.
func (t *terminal) send(query string) error {
	_, err := t.conn.ExecContext(context.Background(), query, nil)
	return err
}

// transact runs a request to its end, and counts the retries.
func (t *terminal) transact(r request) (_ outcome, retries int, _ error) {
	t.text = r.script.render(t.text[:0], t.protocol, r.arguments)
	for ; ; retries++ {
		err := t.send(string(t.text))
		switch {
		case err == nil && r.rollsBack:
			return 0, retries, errors.New("an order for an unused item was committed")
		case err == nil:
			return committed, retries, nil
		}
		expected := r.rollsBack && isServerError(err, errNullValue)
		if !expected && !isServerError(err, errDeadlock, errLockWaitTimeout, errRecordChanged) {
			return 0, retries, err
		}
		if err := t.send("ROLLBACK"); err != nil {
			return 0, retries, err
		}
		if expected {
			return rolledBack, retries, nil
		}
		if retries+1 == maxAttempts {
			return abandoned, retries, nil
		}
	}
}

// work sends transactions until stop is done.
func (t *terminal) work(stop context.Context, thinks bool, window *recorder) error {
	wait := func(d time.Duration) {
		select {
		case <-stop.Done():
		case <-time.After(d):
		}
	}
	for {
		r := t.inputs.next()
		if thinks {
			wait(profiles[r.kind].keying)
		}
		select {
		case <-stop.Done():
			return nil
		default:
		}
		started := time.Now()
		t.waiting.Store(true)
		ended, retries, err := t.transact(r)
		t.waiting.Store(false)
		if err != nil {
			return fmt.Errorf("%s failed: %w", r.kind, err)
		}
		window.add(r.kind, ended, retries, time.Since(started))
		if thinks {
			wait(t.inputs.thinkTime(r.kind))
		}
	}
}
