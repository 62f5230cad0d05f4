package external

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"harness/internal/engine"
	"harness/internal/testbed"
)

// A databaseState is how a campaign finds the database that its file names.
type databaseState int

const (
	// An absent database is made, loaded again for each fresh start, and dropped at the end.
	absent databaseState = iota
	// An empty one is loaded once, and stays.
	empty
	// One with tables is measured as it is.
	filled
)

const (
	madeMarker = "harness_made_"
	// loadingMarker is in a user's database for as long as its load is unfinished.
	loadingMarker = "harness_load_unfinished"
)

func inspect(ctx context.Context, server engine.Foreign) (databaseState, error) {
	tables, exists, err := server.Tables(ctx)
	switch {
	case err != nil:
		return absent, fmt.Errorf("cannot look into database %s: %w", server.Address(), err)
	case !exists:
		return absent, nil
	case len(tables) == 0:
		return empty, nil
	}
	return filled, checkWhole(server, tables)
}

func checkWhole(server engine.Foreign, tables []string) error {
	if slices.Contains(tables, loadingMarker) {
		return fmt.Errorf("an earlier load of database %s did not finish; drop its tables, or name another", server.Address())
	}
	return nil
}

func execute(ctx context.Context, database engine.Database, statement string) error {
	db, err := database.Open(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, statement)
	return err
}

func mark(ctx context.Context, database engine.Database, marker string) error {
	return execute(ctx, database, "CREATE TABLE IF NOT EXISTS "+marker+" (unused integer PRIMARY KEY)")
}

func fillEmpty(ctx context.Context, database engine.Database, data testbed.Data) error {
	if err := mark(ctx, database, loadingMarker); err != nil {
		return err
	}
	if err := data.Fill(ctx, database); err != nil {
		return err
	}
	return execute(ctx, database, "DROP TABLE IF EXISTS "+loadingMarker)
}

// remake gives the campaign's own database the data, unless it has that and no trial has touched it.
func (t *serverTestbed) remake(ctx context.Context, server engine.Foreign, data testbed.Data) error {
	if t.untouched == data.Scale {
		return nil
	}
	if err := t.journal.dropDatabase(ctx); err != nil {
		return err
	}
	if state, err := inspect(ctx, server); err != nil {
		return err
	} else if state != absent {
		return fmt.Errorf("somebody else has made database %s meanwhile; name another", server.Address())
	}
	t.untouched, t.journal.Marker = "", madeMarker+strings.ToLower(rand.Text()[:12])
	if err := t.journal.save(); err != nil {
		return err
	}
	// Cancelling between these two would leave a database that is not known as ours.
	database, unbroken := server.Database(), context.WithoutCancel(ctx)
	if err := database.Create(unbroken); err != nil {
		return err
	}
	if err := mark(unbroken, database, t.journal.Marker); err != nil {
		return err
	}
	// A setup file may begin by dropping all that it finds.
	if err := errors.Join(data.Fill(ctx, database), mark(unbroken, database, t.journal.Marker)); err != nil {
		return err
	}
	t.untouched = data.Scale
	return nil
}
