// Package mysql is the engine for MariaDB and MySQL, on InnoDB.
package mysql

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"harness/internal/engine"
	"harness/internal/quantity"
)

// Engine implements engine.Engine.
type Engine struct{}

// The two products.
const (
	mariaDB = "MariaDB"
	mySQL   = "MySQL"
)

const (
	poolVariable = "innodb_buffer_pool_size"
	// socketName is relative to the data directory, whose path may be too long for a socket.
	socketName = "server.sock"
	// noFileAccess lets a packaged MySQL start without the folder that it was built to import files from.
	noFileAccess = "--secure-file-priv=NULL"
)

func (Engine) Programs() []string    { return []string{"mariadbd", "mysqld"} }
func (Engine) Folders() []string     { return nil }
func (Engine) VersionArgs() []string { return []string{"--no-defaults", "--version"} }
func (Engine) Schemes() []string     { return nil }

func (Engine) ParseDSN(dsn string) (engine.Database, error) { return ParseDSN(dsn) }
func (Engine) Complaint(log string) string                  { return engine.LineAfter(log, "[ERROR] ") }

var versionPattern = regexp.MustCompile(`\bVer (\d+\.\d+\S*)`)

func (Engine) Identify(banner string) (engine.Release, bool) {
	version := versionPattern.FindStringSubmatch(banner)
	if version == nil {
		return engine.Release{}, false
	}
	return release(banner, version[1]), true
}

func release(banner, version string) engine.Release {
	if strings.Contains(banner, mariaDB) {
		return engine.Release{Product: mariaDB, Version: strings.Replace(version, "-MariaDB", "", 1)}
	}
	return engine.Release{Product: mySQL, Version: version}
}

// Reserved covers the variables that would move the server's files or its socket out of the testbed.
func (Engine) Reserved(variable string) error {
	return engine.Reserve(variable, poolVariable,
		"datadir", "tmpdir", "socket", "pid_file", "user", "port", "bind_address", "skip_networking", "log_error", "mysqlx",
		"innodb_data_home_dir", "innodb_log_group_home_dir", "innodb_undo_directory", "innodb_doublewrite_dir")
}

// MinPool holds at 16 KiB a page.
func (Engine) MinPool(r engine.Release) quantity.Bytes {
	if r.Product == mySQL {
		return 5 * quantity.MiB
	}
	return 6 * quantity.MiB
}

func (Engine) EmptySize() quantity.Bytes { return 150 * quantity.MiB }

func variableFlags(variables engine.Variables) []string {
	return variables.Flags(engine.Variable.String)
}

func (Engine) CheckArgs(p engine.Program, sets []engine.Variables) []string {
	// MariaDB would otherwise look into the data directory of the system's own server.
	args := []string{p.Path, "--no-defaults", "--datadir=/nonexistent"}
	for _, variables := range sets {
		args = append(args, variableFlags(variables)...)
	}
	if p.Product == mySQL {
		return append(args, noFileAccess, "--validate-config")
	}
	return append(args, "--help", "--verbose")
}

var refusedOption = regexp.MustCompile(`\[ERROR\].*((?:unknown variable|Error while setting value) '.*')`)

func (Engine) Refusal(output string) (string, bool) {
	found := refusedOption.FindStringSubmatch(output)
	if found == nil {
		return "", false
	}
	return found[1], true
}

// InstallArgs leave the root account without a password.
func (Engine) InstallArgs(p engine.Program, dataDir string, variables engine.Variables, find func(string) (string, bool)) ([]string, error) {
	if p.Product == mySQL {
		return append([]string{p.Path, "--no-defaults", "--initialize-insecure", noFileAccess, "--datadir=" + dataDir}, variableFlags(variables)...), nil
	}
	base := filepath.Dir(filepath.Dir(p.Path))
	for _, candidate := range []string{base + "/bin/mariadb-install-db", base + "/scripts/mariadb-install-db", "mariadb-install-db"} {
		if installer, found := find(candidate); found {
			// The installer is a shell script that splits a path with spaces, so it gets one without.
			// Unless forced, it also gives up on a host that cannot look up its own name.
			args := []string{installer, "--no-defaults", "--datadir=./", "--auth-root-authentication-method=normal", "--skip-test-db", "--force"}
			return append(args, variableFlags(variables)...), nil
		}
	}
	return nil, errors.New("mariadb-install-db was not found; install the mariadb-server package")
}

func (Engine) Command(p engine.Program, dataDir string, settings engine.Settings) engine.Command {
	args := []string{p.Path, "--no-defaults", "--datadir=" + dataDir, "--socket=" + socketName, "--pid-file=server.pid", "--skip-networking"}
	if p.Product == mySQL {
		args = append(args, "--mysqlx=OFF", noFileAccess)
	}
	if settings.Pool > 0 && hasFixedChunks(p.Release) {
		instances := poolInstances(p.Release, settings.Pool, runtime.NumCPU())
		args = append(args, fmt.Sprint("--innodb-buffer-pool-chunk-size=", int64(poolChunk(settings.Pool/quantity.Bytes(instances)))))
		if p.Product == mySQL {
			args = append(args, fmt.Sprint("--innodb-buffer-pool-instances=", instances))
		}
	}
	return engine.Command{Args: append(args, flags(settings)...)}
}

// flags are those that both products take.
func flags(s engine.Settings) []string {
	flushMethod := "O_DIRECT"
	if s.Cache == engine.SizedCache {
		flushMethod = "fsync"
	}
	all := []string{
		"--skip-log-bin", "--local-infile=ON", "--innodb-flush-method=" + flushMethod, "--max-connections=" + strconv.Itoa(s.MaxConnections()),
		// A pool saved by one run would warm the next.
		"--innodb-buffer-pool-load-at-startup=OFF", "--innodb-buffer-pool-dump-at-shutdown=OFF",
		// It is on from MariaDB 11.6.2, where it fails every Payment that waits for its warehouse.
		"--loose-innodb-snapshot-isolation=OFF",
	}
	if s.Pool > 0 {
		all = append(all, fmt.Sprint("--innodb-buffer-pool-size=", int64(s.Pool)))
	}
	return append(all, variableFlags(s.Variables)...)
}

// Guest offers the flags in the form of a my.cnf.
func (Engine) Guest(settings engine.Settings) engine.Guest {
	text, escape := "[mysqld]\n", strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, flag := range flags(settings) {
		name, value, valued := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		text += name
		if valued {
			text += `="` + escape.Replace(value) + `"`
		}
		text += "\n"
	}
	return engine.Guest{Port: 3306, File: "server.cnf", Text: text}
}
