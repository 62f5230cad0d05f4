package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"harness/internal/dataset"
	"harness/internal/engine"
	"harness/internal/quantity"
)

// A variable is a row of pg_settings. Its setting counts units such as 8kB, and shown is as SHOW has it.
type variable struct{ setting, unit, shown string }

type variables map[string]variable

func readVariables(ctx context.Context, db *sql.DB) (variables, error) {
	rows, err := db.QueryContext(ctx, "SELECT lower(name), setting, coalesce(unit, ''), current_setting(name) FROM pg_settings")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	held := variables{}
	for rows.Next() {
		var name string
		var v variable
		if err := rows.Scan(&name, &v.setting, &v.unit, &v.shown); err != nil {
			return nil, err
		}
		held[name] = v
	}
	return held, rows.Err()
}

// spell keeps a size a size. The server would take a bare number of bytes for as many kB or pages.
func spell(v engine.Variable) string {
	if size, err := quantity.ParseBytes(v.Typed); err == nil {
		return fmt.Sprintf("%dB", int64(size))
	}
	return v.String()
}

var amountPattern = regexp.MustCompile(`^(-?[\d.]*) *([A-Za-z]*)$`)

// amount reads a number with one of the server's units, as bytes or seconds. A unit alone is one of it.
func amount(text string) (value float64, unit string, ok bool) {
	scales := map[string]float64{
		"": 1, "B": 1, "kB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30, "TB": 1 << 40,
		"us": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600, "d": 86400,
	}
	parts := amountPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, "", false
	}
	number, err := strconv.ParseFloat(parts[1], 64)
	if parts[1] == "" {
		number, err = 1, nil
	}
	return number * scales[parts[2]], parts[2], err == nil && scales[parts[2]] > 0
}

// number is in bytes or seconds, where the variable has a unit.
func (v variable) number() float64 {
	count, _ := strconv.ParseFloat(v.setting, 64) // Zero fails any comparison.
	scale, _, _ := amount(v.unit)
	return count * scale
}

func (held variables) size(name string) quantity.Bytes { return quantity.Bytes(held[name].number()) }

func (held variables) duration(name string) time.Duration {
	return time.Duration(held[name].number() * float64(time.Second))
}

func (v variable) holds(wanted engine.Variable) bool {
	text := spell(wanted)
	if on, isSwitch := quantity.ParseBool(v.setting); isSwitch && wanted.Value.Kind() != dataset.Categorical {
		return on == (wanted.Value.Float() != 0)
	}
	got, err := strconv.ParseFloat(v.setting, 64)
	number, unit, isAmount := amount(text)
	if err != nil || !isAmount {
		return strings.EqualFold(v.setting, text)
	}
	if unit != "" {
		got = v.number()
	}
	// The server shows six digits of a fraction.
	return math.Abs(got-number) <= 1e-6*math.Abs(number)
}

func (held variables) verify(settings engine.Settings) error {
	if err := settings.VerifyPool(held.size(poolVariable)); err != nil {
		return err
	}
	for _, name := range settings.Variables.Names() {
		wanted := settings.Variables[name]
		got, known := held[name]
		switch {
		case !known:
			return fmt.Errorf("the server has no variable %s to read back; spell it as pg_settings does", name)
		case !got.holds(wanted):
			return fmt.Errorf("the server made %s=%s into %s; use a value that it keeps", name, wanted.Typed, got.shown)
		}
	}
	return nil
}

// Adopt changes nothing: the pool, and many variables, are fixed when this server starts.
func (s *server) Adopt(_ context.Context, settings engine.Settings) error {
	if err := s.Verify(settings); err != nil {
		return fmt.Errorf("%w, and have the guest start it with the settings in opt/harness/postgresql.conf", err)
	}
	return nil
}
