package tpcc

import (
	"errors"
	"fmt"

	"harness/internal/engine"
	"harness/internal/loadgen"
)

// A terminal sends one connection's transactions.
type terminal struct {
	database engine.Database
	conn     engine.Conn
	messages *messages
	inputs   *inputs
	thinks   bool
	// drawn is the current request, and text its message.
	drawn request
	text  []byte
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

func (t *terminal) Draw() loadgen.Transaction {
	r := t.inputs.next()
	t.drawn, t.text = r, t.messages.transactions[r.shape].render(t.text[:0], r.arguments)
	drawn := loadgen.Transaction{Kind: int(r.Kind)}
	if t.thinks {
		drawn.Before, drawn.After = profiles[r.Kind].keying, t.inputs.thinkTime(r.Kind)
	}
	return drawn
}

func (t *terminal) Attempt() (loadgen.Outcome, error) {
	err := t.conn.Exec(string(t.text))
	switch {
	case err == nil && t.drawn.rollsBack:
		return 0, errors.New("an order for an unused item was committed")
	case err == nil:
		return loadgen.Committed, nil
	}
	switch failure := t.database.Classify(err); {
	case failure == engine.NullValue && t.drawn.rollsBack:
		return loadgen.RolledBack, t.send(t.messages.rollback)
	case failure == engine.Conflict:
		return loadgen.Conflicted, t.send(t.messages.rollback)
	}
	return 0, fmt.Errorf("%s failed: %w", t.drawn.Kind, err)
}
