package mysql

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"harness/internal/engine"
)

func (s *server) AgreesWarm() bool { return s.Release().Product == mariaDB }

func (s *server) Flush(ctx context.Context) error {
	// MariaDB purges old rows now and then, which dirties pages. MySQL does not pause until it has purged them all.
	if s.Release().Product == mariaDB {
		if err := s.assign(ctx, assignment{"innodb_max_purge_lag_wait", "0"}); err != nil {
			return err
		}
	}
	// A server keeps its capacity under the maximum and its low-water mark under the limit, so the order matters.
	const unpaced = "1000000"
	hurried := []assignment{
		{"innodb_io_capacity_max", unpaced}, {"innodb_io_capacity", unpaced},
		{"innodb_max_dirty_pages_pct_lwm", "0"}, {"innodb_max_dirty_pages_pct", "0"},
	}
	var usual []assignment
	for _, a := range slices.Backward(hurried) {
		usual = append(usual, assignment{a.name, s.held[a.name]})
	}
	err := engine.Await(ctx, func() (bool, error) {
		// Setting them again wakes MariaDB's page cleaner, which would otherwise rest for a second.
		if err := s.assign(ctx, hurried...); err != nil {
			return false, err
		}
		counters, err := s.Counters(ctx)
		// A checkpoint leaves a record of its own in the log.
		return counters.Debt.Dirty == 0 && counters.Debt.Age <= counters.Debt.MaxAge/100, err
	})
	if err := cmp.Or(err, s.assign(ctx, usual...), s.Refresh(ctx)); err != nil {
		return err
	}
	for _, a := range usual {
		if s.held[a.name] != a.number {
			return fmt.Errorf("%s is %s after a flush, and was %s before", a.name, s.held[a.name], a.number)
		}
	}
	return nil
}

// An assignment gives a global variable a number, spelled as the server shows it.
type assignment struct{ name, number string }

func (s *server) assign(ctx context.Context, assignments ...assignment) error {
	for _, a := range assignments {
		if _, err := s.control.ExecContext(ctx, fmt.Sprintf("SET GLOBAL %s = %s", a.name, a.number)); err != nil {
			return err
		}
	}
	return nil
}
