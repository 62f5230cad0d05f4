package tpcc_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"harness/internal/hosttest"
	"harness/internal/record"
	"harness/internal/tpcc"
)

// loadsWhereKeysAreDemanded also interrupts a run, which must count what it did and leave nothing running.
func (l loaded) loadsWhereKeysAreDemanded(t *testing.T) {
	l.exec(t, "SET GLOBAL innodb_force_primary_key = ON")
	defer l.exec(t, "SET GLOBAL innodb_force_primary_key = OFF")
	_, err := tpcc.Load(t.Context(), l.Database, tpcc.LoadOptions{Warehouses: 1, Seed: 1, Replace: true})
	hosttest.Must(t, err)
	before := l.number(t, "SELECT COUNT(*) FROM orders")
	ctx, interrupt := context.WithCancel(t.Context())
	var result record.Transactions
	var running sync.WaitGroup
	running.Go(func() {
		result, err = tpcc.Run(ctx, l.Database, tpcc.Options{Warehouses: 1, Connections: 4, Protocol: tpcc.Procedures}, 0, time.Hour)
	})
	hosttest.Await(t, "orders", func() bool { return l.number(t, "SELECT COUNT(*) FROM orders") >= before+100 })
	interrupt()
	running.Wait()
	added := l.number(t, "SELECT COUNT(*) FROM orders") - before
	if !errors.Is(err, context.Canceled) || result.NewOrders != added || l.broken(t) != nil {
		t.Errorf("%v, with %d New-Orders reported and %d added", err, result.NewOrders, added)
	}
}
