package trial

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"harness/internal/engine"
	"harness/internal/quantity"
	"harness/internal/record"
	"harness/internal/testbed"
)

const (
	// maxAge is the growth from which a database is restored again. Up to it, TPC-C's misses of the pool hardly
	// move. They are a tenth fewer soon after a third, where Delivery has used up the orders that were loaded.
	maxAge quantity.Fraction = 0.2
	// flushTimeout is how long a kept server may take to pay its write debt, before a restore is the quicker way.
	flushTimeout = 30 * time.Second
)

// A boot is a system from its start to its close, with what its trials have done to it.
type boot struct {
	system testbed.System
	id     string
	// trials counts those that have begun on it, and commits is of those that have ended.
	trials  int
	commits int64
	// fillTime is how long its first trial ran without limits, and filledDirty what it had dirtied by then.
	fillTime    time.Duration
	filledDirty quantity.Bytes
	// writesPages says that some trial has made the server write dirty pages out.
	writesPages bool
}

func (b *boot) warm() bool { return b.trials > 1 }

func (b *boot) age(data testbed.Data) quantity.Fraction {
	if data.Doubling == 0 {
		return 0
	}
	return quantity.Fraction(b.commits) / quantity.Fraction(data.Doubling)
}

// acquire sets the trial's boot: the kept one if it will do, or else a new one.
func (t *trial) acquire(ctx context.Context) error {
	b, err := t.reuse(ctx)
	if err != nil {
		return err
	}
	if b == nil {
		t.report(Activity{Phase: Restoring})
		system, err := t.testbed.Start(ctx, t.request)
		if err != nil {
			return err
		}
		b = &boot{system: system, id: strings.ToLower(rand.Text()[:10])}
	}
	b.trials++
	t.boot = b
	if database := t.request.Database; database != nil {
		t.result.Boot = record.Boot{ID: b.id, Position: b.trials, Age: b.age(database.Data)}
	}
	return nil
}

// reuse returns nil once it has closed a boot that will not do. A server that
// fails here has measured nothing for this trial, so it is replaced without a fault.
func (t *trial) reuse(ctx context.Context) (*boot, error) {
	b, err := t.keeper.take()
	if b == nil {
		return nil, err
	}
	if b.age(t.request.Database.Data) >= maxAge || t.avoidsWarm() || b.system.Reconfigure(t.request) != nil {
		return nil, b.system.Close(ctx, nil)
	}
	flushing, cancel := context.WithTimeout(ctx, flushTimeout)
	defer cancel()
	if b.system.Server().Flush(flushing) != nil {
		return nil, b.system.Close(ctx, nil)
	}
	return b, nil
}

// release keeps the boot of a sound trial where it may, and otherwise closes it. It returns a better account of the error.
func (t *trial) release(ctx context.Context, cause error) error {
	system := t.boot.system
	if cause == nil && t.mayKeep(system.Server()) {
		t.keeper.keep(ctx, t.boot)
		return nil
	}
	if errors.Is(cause, errWriteBound) {
		// Nothing is wrong with the server, so the system has nothing to diagnose.
		return cmp.Or(system.Close(ctx, nil), cause)
	}
	cause = system.Close(ctx, cause)
	t.opened = system.Opened()
	return cause
}

func (t *trial) mayKeep(server engine.Server) bool {
	if !t.request.Lasting {
		return false
	}
	// A page cache under the pool goes on filling from run to run, and data whose age is unknown may have changed in any way.
	database := t.request.Database
	return t.timing.Start == record.WarmStart || server.AgreesWarm() && database.Settings.Cache == engine.NoCache && database.Data.Doubling > 0
}
