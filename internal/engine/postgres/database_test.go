package postgres

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheEnvironmentDoesNotRedirectADSN(t *testing.T) {
	for name, value := range map[string]string{
		"PGHOST": "/elsewhere", "PGPORT": "6000", "PGDATABASE": "other", "PGUSER": "stranger", "PGPASSWORD": "kept",
		"PGOPTIONS": "-c synchronous_commit=off", "PGTARGETSESSIONATTRS": "standby",
	} {
		t.Setenv(name, value)
	}
	for dsn, want := range map[string]string{
		"postgres://postgres@/tpcc?host=/proc/self/fd/7":   "postgres:kept /proc/self/fd/7/.s.PGSQL.5432 tpcc map[]",
		"postgres://u@/tpcc?host=/sockets&port=7":          "u:kept /sockets/.s.PGSQL.7 tpcc map[]",
		"postgres://u@%2Fsockets/tpcc":                     "u:kept /sockets/.s.PGSQL.5432 tpcc map[]",
		"postgresql://u:p%40ss@db.example:5433/a%20b":      "u:p@ss db.example:5433 a b map[]",
		"postgres://u@[::1]/tpcc?synchronous_commit=local": "u:kept [::1]:5432 tpcc map[synchronous_commit:local]",
		"postgres://u@one.example,two.example/tpcc":        "u:kept one.example:5432 tpcc map[]",
	} {
		parsed, err := ParseDSN(dsn)
		if err != nil {
			t.Errorf("%s: %v", dsn, err)
			continue
		}
		d := parsed.(database)
		got := fmt.Sprintf("%s:%s %s %s %v", d.config.User, d.config.Password, d.address(), d.config.Database, d.config.RuntimeParams)
		if got != want || d.config.ValidateConnect != nil {
			t.Errorf("%s leads to %s, not %s", dsn, got, want)
		}
	}
}

func TestAnIncompleteDSNIsRefusedWithoutItsPassword(t *testing.T) {
	for dsn, want := range map[string]string{
		"postgres://u:secret@db.example":                 "names a database",
		"postgres://u:secret@db.example/":                "names a database",
		"postgres://u:secret@/tpcc":                      "no host",
		"postgres://u:secret@:5433/tpcc":                 "no host",
		"postgres://u:secret@db.example:99999/tpcc":      "invalid port",
		"postgres://u:secret@db.example/tpcc?sslmode=no": "sslmode",
	} {
		_, err := ParseDSN(dsn)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", dsn, err)
		}
	}
}
