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
	const checkpoint = "innodb_log_checkpoint_now"
	if _, known := s.held[checkpoint]; !known {
		return s.hurryPageCleaner(ctx)
	}
	return engine.Await(ctx, func() (bool, error) {
		if err := s.assign(ctx, assignment{checkpoint, "1"}); err != nil {
			return false, err
		}
		return s.flushed(ctx)
	})
}

func (s *server) flushed(ctx context.Context) (bool, error) {
	counters, err := s.Counters(ctx)
	// A checkpoint leaves a record of its own in the log.
	return counters.Debt.Dirty == 0 && counters.Debt.Age <= counters.Debt.MaxAge/100, err
}

// hurryPageCleaner is for a server that cannot be asked for a checkpoint. It is slower, as the cleaner rests for a second after each pass.
func (s *server) hurryPageCleaner(ctx context.Context) error {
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
	if err := s.assign(ctx, hurried...); err != nil {
		return err
	}
	err := engine.Await(ctx, func() (bool, error) { return s.flushed(ctx) })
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
