package tpcc

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"harness/internal/engine"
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

// A terminal sends one connection's transactions.
type terminal struct {
	database engine.Database
	conn     engine.Conn
	messages *messages
	inputs   *inputs
	text     []byte
	// sent is set while the server has a transaction of this terminal's.
	sent atomic.Pointer[time.Time]
}

func connectTerminal(ctx context.Context, database engine.Database, m *messages, in *inputs) (*terminal, error) {
	conn, err := database.Dial(ctx)
	if err != nil {
		return nil, err
	}
	t := &terminal{database: database, conn: conn, messages: m, inputs: in}
	keep := context.AfterFunc(ctx, conn.Abort)
	err = t.send(m.setUp...)
	if !keep() {
		err = ctx.Err()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return t, nil
}

// send skips the messages that a dialect leaves empty.
func (t *terminal) send(texts ...string) error {
	for _, text := range texts {
		if text == "" {
			continue
		}
		if err := t.conn.Exec(text); err != nil {
			return err
		}
	}
	return nil
}

// transact runs a request to its end, and counts the retries.
func (t *terminal) transact(r request) (_ outcome, retries int, _ error) {
	t.text = t.messages.transactions[r.shape].render(t.text[:0], r.arguments)
	for ; ; retries++ {
		err := t.conn.Exec(string(t.text))
		switch {
		case err == nil && r.rollsBack:
			return 0, retries, errors.New("an order for an unused item was committed")
		case err == nil:
			return committed, retries, nil
		}
		failure := t.database.Classify(err)
		expected := r.rollsBack && failure == engine.NullValue
		if !expected && failure != engine.Conflict {
			return 0, retries, err
		}
		if err := t.send(t.messages.rollback); err != nil {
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
			wait(profiles[r.Kind].keying)
		}
		select {
		case <-stop.Done():
			return nil
		default:
		}
		started := time.Now()
		t.sent.Store(&started)
		ended, retries, err := t.transact(r)
		t.sent.Store(nil)
		if err != nil {
			return fmt.Errorf("%s failed: %w", r.Kind, err)
		}
		window.add(r.Kind, ended, retries, time.Since(started))
		if thinks {
			wait(t.inputs.thinkTime(r.Kind))
		}
	}
}
