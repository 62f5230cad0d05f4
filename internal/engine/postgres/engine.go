// Package postgres is the engine for PostgreSQL.
package postgres

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"harness/internal/engine"
	"harness/internal/quantity"
)

// Engine implements engine.Engine.
type Engine struct{}

const (
	product      = "PostgreSQL"
	poolVariable = "shared_buffers"
	// superuser owns a private server's data, and maintenanceDatabase is there before any workload's.
	superuser           = "postgres"
	maintenanceDatabase = "postgres"
	port                = 5432
)

func (Engine) Programs() []string    { return []string{"postgres"} }
func (Engine) Folders() []string     { return []string{"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin"} }
func (Engine) VersionArgs() []string { return []string{"--version"} }
func (Engine) Schemes() []string     { return []string{"postgres", "postgresql"} }

func (Engine) ParseDSN(dsn string) (engine.Database, error) { return ParseDSN(dsn) }
func (Engine) MinPool(engine.Release) quantity.Bytes        { return quantity.MiB }
func (Engine) EmptySize() quantity.Bytes                    { return mostSpareLog + 50*quantity.MiB }

const fatal = "FATAL: "

func (Engine) Complaint(log string) string { return engine.LineAfter(log, fatal) }

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d\S*)`)

func (Engine) Identify(banner string) (engine.Release, bool) {
	version := versionPattern.FindStringSubmatch(banner)
	if version == nil {
		return engine.Release{}, false
	}
	return engine.Release{Product: product, Version: version[1]}, true
}

// Reserved covers the variables that would move the server's files or its socket out of the testbed, or stop its counters.
func (Engine) Reserved(variable string) error {
	plans := []string{"plan_cache_mode", "jit", "enable_seqscan", "enable_bitmapscan", "enable_hashjoin", "enable_mergejoin", "enable_hashagg", "enable_memoize"}
	if slices.Contains(plans, variable) {
		return fmt.Errorf("the driver sets %s in each session, to fix its plans, so it would have no effect; remove it", variable)
	}
	return engine.Reserve(variable, poolVariable,
		"data_directory", "config_file", "hba_file", "ident_file", "external_pid_file", "log_directory", "logging_collector",
		"listen_addresses", "port", "unix_socket_directories", "dynamic_shared_memory_type", "track_counts")
}

// CheckArgs rely on the server reading its options before it looks for its data directory.
func (Engine) CheckArgs(p engine.Program, sets []engine.Variables) []string {
	args := []string{p.Path, "-D", "/nonexistent"}
	for _, variables := range sets {
		args = append(args, variables.Flags(spell)...)
	}
	return args
}

func (Engine) Refusal(output string) (string, bool) {
	return engine.LineAfter(output, fatal), strings.Contains(output, fatal)
}

func (Engine) InstallArgs(p engine.Program, dataDir string, _ engine.Variables, find func(string) (string, bool)) ([]string, error) {
	path, err := filepath.EvalSymlinks(p.Path)
	if err != nil {
		return nil, err
	}
	initdb, found := find(filepath.Join(filepath.Dir(path), "initdb"))
	if !found {
		return nil, errors.New("there is no initdb beside " + path + "; install the whole of the server's package")
	}
	// The snapshot is synced as a whole, once it is loaded.
	return []string{initdb, "--pgdata=" + dataDir, "--username=" + superuser, "--auth=trust", "--locale=C", "--encoding=UTF8", "--no-sync"}, nil
}

func (Engine) Command(p engine.Program, dataDir string, settings engine.Settings) engine.Command {
	command := engine.Command{SharesMemory: true}
	command.Args = append([]string{
		p.Path, "-D", dataDir, "--listen_addresses=",
		// The server runs in its data directory, whose path may be too long for a socket.
		"--unix_socket_directories=.",
		// Segments in /dev/shm would outlive a killed server.
		"--dynamic_shared_memory_type=sysv",
	}, flags(settings)...)
	if settings.Cache == engine.NoCache {
		command.Uncached = "base"
	}
	return command
}

func flags(s engine.Settings) []string {
	all := []string{
		fmt.Sprint("--max_connections=", s.MaxConnections()),
		// Each process then sends every page that it writes to the disk itself. Under cgroup v1, what the kernel flushes later passes no throttle.
		"--backend_flush_after=1", "--bgwriter_flush_after=1", "--checkpoint_flush_after=1",
	}
	if s.Pool > 0 {
		all = append(all, fmt.Sprintf("--%s=%dkB", poolVariable, s.Pool/quantity.KiB))
	}
	return append(all, s.Variables.Flags(spell)...)
}

// Guest offers the flags in the form of a postgresql.conf.
func (Engine) Guest(settings engine.Settings) engine.Guest {
	var text strings.Builder
	for _, flag := range flags(settings) {
		name, value, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		fmt.Fprintf(&text, "%s = '%s'\n", name, strings.NewReplacer(`\`, `\\`, "'", "''", "\n", `\n`).Replace(value))
	}
	return engine.Guest{Port: port, File: "postgresql.conf", Text: text.String(), Uncached: settings.Cache == engine.NoCache}
}
