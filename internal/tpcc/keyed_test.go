package tpcc_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"harness/internal/hosttest"
	"harness/internal/tpcc"
)

// loadsWhereKeysAreDemanded also interrupts a run, which must count what it did and leave nothing running.
func (l loaded) loadsWhereKeysAreDemanded(t *testing.T) {
	l.exec(t, "SET GLOBAL innodb_force_primary_key = ON")
	defer l.exec(t, "SET GLOBAL innodb_force_primary_key = OFF")
	_, err := tpcc.Load(t.Context(), l.Database, tpcc.LoadOptions{Warehouses: 1, Seed: 1, Replace: true})
	hosttest.Must(t, err)
	before := l.number(t, "SELECT COUNT(*) FROM orders")
	ctx, interrupt := context.WithTimeout(t.Context(), 3*time.Second)
	defer interrupt()
	result, err := tpcc.Run(ctx, l.Database, tpcc.Options{Warehouses: 1, Connections: 4, Protocol: tpcc.Procedures}, 0, time.Hour)
	added := l.number(t, "SELECT COUNT(*) FROM orders") - before
	if !errors.Is(err, context.DeadlineExceeded) || added == 0 || result.NewOrders != added || l.broken(t) != nil {
		t.Errorf("%v, with %d New-Orders reported and %d added", err, result.NewOrders, added)
	}
}
