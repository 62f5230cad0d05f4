package postgres

import (
	"context"

	"harness/internal/engine"
)

// AgreesWarm is false, as autovacuum goes by the server's own clock, and visits a warm run sooner than a fresh one.
func (*server) AgreesWarm() bool { return false }

// Flush leaves no vacuum due, and starts a new cycle of checkpoints.
func (s *server) Flush(ctx context.Context) error {
	// A connection reports its work when it closes, which keeps this work out of a later window's counters.
	db, err := s.database.Open(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, "VACUUM (ANALYZE)"); err != nil {
		return err
	}
	if _, err := s.Counters(ctx); err != nil {
		return err
	}
	before := s.meter.cycleStart.checkpoints
	if _, err := db.ExecContext(ctx, "CHECKPOINT"); err != nil {
		return err
	}
	// The statistics show a checkpoint a little after it has ended.
	return engine.Await(ctx, func() (bool, error) {
		_, err := s.Counters(ctx)
		return s.meter.cycleStart.checkpoints != before, err
	})
}
