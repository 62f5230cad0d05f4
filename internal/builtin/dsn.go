package builtin

import (
	"strings"

	"harness/internal/engine"
	"harness/internal/engine/mysql"
	"harness/internal/engine/postgres"
)

// ParseDSN chooses the engine by the DSN's scheme. MySQL's form has none.
func ParseDSN(dsn string) (engine.Database, error) {
	if strings.HasPrefix(dsn, "postgres://") || strings.HasPrefix(dsn, "postgresql://") {
		return postgres.ParseDSN(dsn)
	}
	return mysql.ParseDSN(dsn)
}
