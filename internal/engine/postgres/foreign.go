package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"harness/internal/engine"
)

type foreign struct {
	*server
	named database
}

func (Engine) OnDSN(dsn string) (engine.Foreign, error) {
	parsed, err := ParseDSN(dsn)
	if err != nil {
		return nil, err
	}
	named := parsed.(database)
	maintenance := database{named.config.Copy()}
	maintenance.config.Database = maintenanceDatabase
	return foreign{&server{database: named, maintenance: maintenance}, named}, nil
}

func (f foreign) Address() string { return f.named.config.Database + " at " + f.named.address() }

func (f foreign) Tables(ctx context.Context) (names []string, exists bool, err error) {
	db, err := f.named.Open(ctx)
	if serverReply(err).Code == stateUnknownDatabase {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	defer db.Close()
	tables, err := engine.QueryPairs(ctx, db, `SELECT relname::text, '' FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname <> 'information_schema' AND nspname NOT LIKE 'pg\_%'`)
	return slices.Sorted(maps.Keys(tables)), true, err
}

// Drop ends the sessions that a killed daemon left in the database.
func (f foreign) Drop(ctx context.Context) error {
	return f.exec(ctx, "DROP DATABASE "+pgx.Identifier{f.named.config.Database}.Sanitize()+" WITH (FORCE)")
}

func (f foreign) exec(ctx context.Context, statement string) error {
	if err := f.Ping(ctx); err != nil {
		return err
	}
	_, err := f.control.ExecContext(ctx, statement)
	return err
}

func (f foreign) missing(settings engine.Settings) []string {
	return slices.DeleteFunc(settings.Variables.Names(), func(name string) bool { return f.held[name].holds(settings.Variables[name]) })
}

// Save has each variable's entry in postgresql.auto.conf, which is where ALTER SYSTEM writes.
func (f foreign) Save(ctx context.Context, settings engine.Settings) (engine.Saved, error) {
	if settings.VerifyPool(f.Pool()) != nil {
		return nil, fmt.Errorf("the server has a buffer_pool of %v, which only a restart would change; leave that parameter out", f.Pool())
	}
	saved := engine.Saved{}
	for _, name := range f.missing(settings) {
		var when string
		var entry *string
		err := f.control.QueryRowContext(ctx, `SELECT context, (SELECT setting FROM pg_file_settings
			WHERE lower(name) = $1 AND sourcefile LIKE '%/postgresql.auto.conf' ORDER BY seqno DESC LIMIT 1)
			FROM pg_settings WHERE lower(name) = $1`, name).Scan(&when, &entry)
		switch {
		case errors.Is(err, sql.ErrNoRows):
			return nil, fmt.Errorf("the server has no variable %s; spell it as pg_settings does", name)
		case err != nil:
			return nil, fmt.Errorf("cannot read %s (%w); setting a variable takes a superuser", name, err)
		case when == "postmaster" || when == "internal":
			return nil, fmt.Errorf("only a restart would change %s; leave it out", name)
		}
		saved[name] = entry
	}
	return saved, nil
}

func (f foreign) Set(ctx context.Context, settings engine.Settings) error {
	entries := engine.Saved{}
	for _, name := range f.missing(settings) {
		entries[name] = new(spell(settings.Variables[name]))
	}
	return f.PutBack(ctx, entries)
}

// PutBack returns once the server has read its files again.
func (f foreign) PutBack(ctx context.Context, entries engine.Saved) (err error) {
	if len(entries) == 0 {
		return nil
	}
	for name, entry := range entries {
		if failed := f.exec(ctx, alterSystem(name, entry)); failed != nil {
			err = errors.Join(err, fmt.Errorf("the running server refuses %s: %w", name, failed))
		}
	}
	return errors.Join(err, f.reload(ctx))
}

// alterSystem needs a name that is a plain word, as an experiment's are.
func alterSystem(name string, entry *string) string {
	if entry == nil {
		return "ALTER SYSTEM RESET " + name
	}
	return fmt.Sprintf("ALTER SYSTEM SET %s = E'%s'", name, strings.NewReplacer(`\`, `\\`, "'", "''").Replace(*entry))
}

func (f foreign) reload(ctx context.Context) error {
	if err := f.Ping(ctx); err != nil {
		return err
	}
	var asked time.Time
	if err := f.control.QueryRowContext(ctx, "SELECT now() WHERE pg_reload_conf()").Scan(&asked); err != nil {
		return err
	}
	// The postmaster reads the files first, so every later session has the values too.
	err := engine.Await(ctx, func() (loaded bool, _ error) {
		err := f.control.QueryRowContext(ctx, "SELECT pg_conf_load_time() >= $1", asked).Scan(&loaded)
		return loaded, err
	})
	if err != nil {
		return err
	}
	return f.Refresh(ctx)
}
