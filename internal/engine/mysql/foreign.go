package mysql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"harness/internal/engine"
)

type foreign struct {
	*server
	config *mysql.Config
}

func (Engine) OnDSN(dsn string) (engine.Foreign, error) {
	named, err := ParseDSN(dsn)
	if err != nil {
		return nil, err
	}
	config := named.(database).config
	control := config.Clone()
	control.DBName, control.InterpolateParams, control.MultiStatements = "", true, false
	connector, err := mysql.NewConnector(control)
	if err != nil {
		return nil, err
	}
	return foreign{&server{database: named, control: sql.OpenDB(connector)}, config}, nil
}

func (f foreign) Address() string { return f.config.DBName + " at " + f.config.Addr }

func (f foreign) Tables(ctx context.Context) (names []string, exists bool, err error) {
	tables, err := engine.QueryPairs(ctx, f.control, "SHOW FULL TABLES FROM "+quoteName(f.config.DBName))
	if errorNumber(err) == errUnknownDatabase {
		return nil, false, nil
	}
	return slices.Sorted(maps.Keys(tables)), true, err
}

func (f foreign) Drop(ctx context.Context) error {
	_, err := f.control.ExecContext(ctx, "DROP DATABASE "+quoteName(f.config.DBName))
	return err
}

// Save also takes those whose names are one word longer or shorter, as the server moves a variable's bounds with it.
func (f foreign) Save(ctx context.Context, settings engine.Settings) (engine.Saved, error) {
	stem := func(name string) string { return name[:max(0, strings.LastIndex(name, "_"))] }
	saved := engine.Saved{}
	for _, wanted := range f.held.missing(settings).Names() {
		value, err := f.global(ctx, wanted)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s (%w); spell it as SHOW GLOBAL VARIABLES does", wanted, err)
		}
		saved[wanted] = value
		for name := range f.held {
			if stem(name) != wanted && name != stem(wanted) {
				continue
			}
			if saved[name], err = f.global(ctx, name); err != nil {
				return nil, err
			}
		}
	}
	return saved, nil
}

func (f foreign) global(ctx context.Context, name string) (value *string, err error) {
	err = f.control.QueryRowContext(ctx, "SELECT @@GLOBAL."+name).Scan(&value)
	return value, err
}

var plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// PutBack goes round twice, because one variable may hold another back until it has its own value again.
func (f foreign) PutBack(ctx context.Context, saved engine.Saved) (err error) {
	for range 2 {
		err = nil
		for _, name := range slices.Sorted(maps.Keys(saved)) {
			err = errors.Join(err, f.putBack(ctx, name, saved[name]))
		}
	}
	return errors.Join(err, f.awaitResize(ctx))
}

func (f foreign) putBack(ctx context.Context, name string, value *string) error {
	now, err := f.global(ctx, name)
	switch {
	case err != nil, now == value, now != nil && value != nil && *now == *value:
	case value != nil && plainNumber.MatchString(*value):
		err = f.assign(ctx, assignment{name, *value})
	default:
		_, err = f.control.ExecContext(ctx, "SET GLOBAL "+name+" = ?", value)
	}
	return err
}
